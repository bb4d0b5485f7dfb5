// Functions that take `...`, as logging helpers do.
#include <cstdarg>
#include <cstdio>

void note(const char *level, const char *format, ...) {
    va_list list, again;
    va_start(list, format);
    va_copy(again, list);
    printf("[%s] ", level);
    int whole = vprintf(format, list);
    char cut[12];
    int wanted = vsnprintf(cut, sizeof cut, format, again);
    printf(" | %s | %d %d\n", cut, whole, wanted);
    va_end(again);
    va_end(list);
}

double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    for (int i = 0; i < count; i++) total += i % 2 ? va_arg(list, double) : va_arg(list, int);
    va_end(list);
    return total;
}

int main() {
    note("info", "%d%% of %5.2f, %s %zu %c %*d|%-4lld|", -7, 2.5f, "text", sizeof(long), 'x', 4, 9, 3LL);
    note("none", "plain");
    printf("%g %g\n", sum(4, 1, 0.5, 'a', 0.25f), sum(0));
}
