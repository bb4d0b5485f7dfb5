#include <cstdio>
#include <type_traits>
#include <utility>

template <class T> const char *name = "other";
#define NAME(...) template <> const char *name<__VA_ARGS__> = #__VA_ARGS__;
NAME(int)
NAME(const int)
NAME(int &)
NAME(const int &)
NAME(int &&)
NAME(int *)
NAME(const char *)
NAME(int[3])
NAME(double)
NAME(int (*)(int))
NAME(long)

template <class T> const char *by_value(T) { return name<T>; }
template <class T> const char *by_reference(T &) { return name<T>; }
template <class T> const char *forwarded(T &&) { return name<T>; }
template <class T> const char *pointee(const T *) { return name<T>; }
template <class T, int Rows, int Columns> int cells(T (&)[Rows][Columns]) { return Rows * 10 + Columns; }
template <class To, class From = To> To convert(From value) { return static_cast<To>(value); }
template <class A, class B> auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <class R, class A> const char *result_of(R (*)(A)) { return name<R>; }
template <unsigned Block, bool Checked = false> int reduce() { return Checked ? -Block : Block; }
template <class T> T twice(T value) { return value + value; }
template <> char twice(char value) { return value; }
template int twice<int>(int);
template <class T> int calls() {
    static int count;
    return ++count;
}
int same(int x) { return x; }
decltype(auto) first(int *items) { return items[0]; }

int main() {
    int i = 0, row[3] = {}, grid[2][4];
    const int c = 0;
    printf("%s, %s, %s, %s\n", by_value(c), by_value(row), by_value("text"), by_value(same));
    printf("%s, %s, %s\n", by_reference(i), by_reference(c), by_reference(row));
    printf("%s, %s, %s, %s\n", forwarded(i), forwarded(c), forwarded(1), pointee(&i));
    printf("%d %d %g %s %s\n", cells(grid), convert<int>(2.5), convert<double>({}), by_value(add('a', 1L)),
           result_of(same));
    printf("%s, %s, %s, %s\n", name<decltype(i)>, name<decltype((i))>, name<decltype(std::move(i))>,
           name<decltype(first(row))>);
    double (*chosen)(double) = twice;
    printf("%d %d %c %g %g\n", reduce<256>(), reduce<2 * 4, (1 > 0)>(), twice('a'), twice<double>(1),
           chosen(4));
    calls<int>(), calls<int>(), calls<signed>(), calls<long>();
    printf("%d %d\n", calls<int>(), calls<long long>());
}
