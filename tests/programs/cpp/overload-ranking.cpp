#include <cstdio>
#include <cstddef>

#define NAMED(name, ...)                                                                                     \
    const char *name(__VA_ARGS__) { return #__VA_ARGS__; }
NAMED(number, int)
NAMED(number, unsigned)
NAMED(number, long)
NAMED(number, long long)
NAMED(number, double)
NAMED(letter, char)
NAMED(letter, signed char)
NAMED(letter, unsigned char)
NAMED(letter, int)
NAMED(pointer, bool)
NAMED(pointer, const void *)
NAMED(pointer, void *)
NAMED(pointer, const char *)
NAMED(binding, int &)
NAMED(binding, const int &)
NAMED(binding, int &&)
NAMED(null, int)
NAMED(null, int *)
NAMED(null, std::nullptr_t)
NAMED(both, int, double)
NAMED(both, double, double)

struct Base {};
struct Middle : Base {};
struct Last : Middle {};
NAMED(nearest, Base *)
NAMED(nearest, Middle *)
NAMED(nearest, void *)
NAMED(nearest, const Base &)
NAMED(nearest, const Middle &)
struct Wrapper {
    Wrapper(int) {}
};
NAMED(wrapped, Wrapper)
NAMED(wrapped, double)

NAMED(generic, int)
template <class T> NAMED(generic, T)
template <class T> NAMED(generic, T *)
template <class T> NAMED(generic, const T *)
template <class... T> NAMED(generic, T...)

enum Small { small };
enum Large { large = 0x80000000 };
enum Byte : unsigned char { byte };

#define SHOW(call) printf("%s -> %s\n", #call, call)
int main() {
    int i = 0;
    const int c = 0;
    short s = 0;
    char text[2] = "";
    Last last;
    SHOW(number(s));
    SHOW(number(true));
    SHOW(number(1.f));
    SHOW(number(1u));
    SHOW(number(1LL));
    SHOW(number(small));
    SHOW(number(large));
    SHOW(number(3000000000));
    SHOW(number(0xffffffff));
    SHOW(number(1u + 1L));
    SHOW(number(&i - &i));
    SHOW(letter('a'));
    SHOW(letter(+'a'));
    SHOW(letter((signed char)1));
    SHOW(letter(byte));
    SHOW(letter(i ? 'a' : 'b'));
    SHOW(letter(i ? 'a' : 0));
    SHOW(pointer(&i));
    SHOW(pointer(&c));
    SHOW(pointer(text));
    SHOW(pointer(""));
    SHOW(pointer(2.5));
    SHOW(binding(i));
    SHOW(binding(c));
    SHOW(binding(1));
    SHOW(binding(s));
    SHOW(binding(++i));
    SHOW(binding(i++));
    SHOW(binding(i ? i : c));
    SHOW(binding((s, i)));
    SHOW(binding(static_cast<int &&>(i)));
    SHOW(null(0));
    SHOW(null(nullptr));
    SHOW(null(&i));
    SHOW(both(s, 1));
    SHOW(both(1.f, 1));
    SHOW(nearest(&last));
    SHOW(nearest(last));
    SHOW(nearest(&i));
    SHOW(wrapped(1));
    SHOW(wrapped(Wrapper(1)));
    SHOW(generic(1));
    SHOW(generic(s));
    SHOW(generic(&i));
    SHOW(generic(&c));
    SHOW(generic<>(1));
    SHOW(generic(1, 2));
}
