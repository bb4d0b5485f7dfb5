// What a name means decides how the text around it is parsed.
#include <cstdio>

typedef int Count;
using Operation = int (*)(int, int);
struct Widget {
    Widget(int value = 0) : value(value) { printf("widget %d\n", value); }
    int value;
};
struct item { int weight; };
int item(int weight) { return weight + 1; }
int add(int a, int b = 10);
int add(int a = 100, int b);
int add(int a, int b) { return a + b; }
int (*choose(bool))(int, int) { return add; }
auto trailing(int (&row)[2]) -> int (&)[2] { return row; }
template <int N> int shifted(int x) { return x << N; }
extern "C" {
static inline int linked(void) { return 5; }
}

int main() {
    int a = 6, b = 7, shifted_by = 1;
    Widget declared();
    Widget (named);
    Widget{3};
    printf("%d\n", Widget(a).value);
    Count (c) = (Count)-a * b, *const d = &c;
    {
        int Count = 2;
        printf("%d %d\n", (Count) - a, Count * b);
    }
    struct item heavy = {item(1)};
    int row[2] = {1, 2}, (*whole)[2] = &row, *each[2] = {&a, &b};
    Operation table[] = {choose(true), [](int x, int y) { return x * y; }};
    trailing(row)[1] = 9;
    printf("%d %d %d %d %d\n", *d, heavy.weight, (*whole)[1], *each[1], table[1](add(), add(1)));
    printf("%d %d %d %d\n", shifted<2>(a), shifted_by < 2 > (a), linked(), not a or b);
    unsigned long const static volatile odd = 1'000;
    printf("%lu %d %zu %s\n", odd, 0b101, sizeof(int[2][3]), __func__);
}
