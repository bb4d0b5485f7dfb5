#include <cstdio>
#include <initializer_list>

struct Metres {
    double size;
    Metres(double size) : size(size) { printf("[from double] "); }
    explicit Metres(const char *) : size(-1) { printf("[from text] "); }
    operator double() const { return printf("[to double] "), size; }
    explicit operator bool() const { return printf("[to bool] "), size != 0; }
};
struct Handle {
    int items[2] = {5, 6};
    operator int *() { return items; }
    operator const int *() const { return items + 1; }
};
struct Either {
    operator int() const { return 1; }
    operator float() const { return 2.5f; }
};
struct Anything {
    template <class T> operator T() const { return T(sizeof(T)); }
};
struct Listed {
    Listed() { puts("none"); }
    Listed(int, int) { puts("two"); }
    Listed(std::initializer_list<long> all) { printf("list of %zu\n", all.size()); }
};
struct Pinned {
    Pinned() {}
    Pinned(int) {}
    Pinned(Pinned &&) { puts("moved"); }
};
struct Maker {
    operator Pinned() const { return {}; }
    operator int() { return 1; }
};
struct Hider : Maker {
    operator int() const { return 2; }
};
double twice(Metres length) { return 2 * length; }

int main() {
    printf("%g\n", twice(3));
    Metres length = 1.5, named("x");
    if (length && !Metres(0.0)) puts("yes");
    bool implicit = length;
    int truncated = length;
    length = length + named;
    printf("%d %d %g\n", implicit, truncated, length.size);

    Handle handle;
    const Handle &constant = handle;
    const int *second = constant;
    int *first = handle;
    printf("%d %d %d\n", *first, *second, constant[0]);
    int whole = Either();
    float part = Either();
    short two = Anything();
    double eight = Anything();
    printf("%d %g %d %g\n", whole, part, two, eight);

    const Maker maker = {};
    Pinned in_place(maker);
    int hiding = Hider();
    printf("%d\n", hiding);

    Listed a, b{}, c(1, 2), d{1, 2}, e = {3}, f({});
    printf("%d %u %d %d %d\n", (char)200, (unsigned short)70000, -1 < 1u, -1L < 1u, (bool)0.1);
    printf("%d %zu %zu %g\n", int(-2.9), sizeof('a' + 'b'), sizeof(true ? 1 : 2.0), 7 / 2 + 7 / 2.f);
}
