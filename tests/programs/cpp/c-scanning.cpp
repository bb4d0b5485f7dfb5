#include <errno.h>
#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>

void integers(const char *format, const char *text) {
    int a = -7, b = -7;
    int count = sscanf(text, format, &a, &b);
    printf("'%s' '%s': %d %d %d\n", format, text, count, a, b);
}
void real(const char *text) {
    double scanned = -7;
    int length = -7;
    int count = sscanf(text, "%lf%n", &scanned, &length);
    char *end;
    errno = 0;
    double parsed = strtod(text, &end);
    printf("'%s': %d %g %d, %g %d %d %.9g\n", text, count, scanned, length, parsed, (int)(end - text),
           errno == ERANGE, strtof(text, NULL));
}
void whole(const char *text, int base) {
    char *end;
    errno = 0;
    long value = strtol(text, &end, base);
    printf("'%s': %ld %d %d %lu\n", text, value, (int)(end - text), errno == ERANGE, strtoul(text, 0, base));
}

int main() {
    for (const char *text : {"1 2", "1,2", " -3\n+4", "", "  ", "x", "5", "-", "0x1F 017", "99999999999 1"}) {
        integers("%d %d", text);
        integers("%i ,%i", text);
        integers("%x%o", text);
    }
    integers("%2d%3d", "1234567");
    integers("%*d %d%%%n", "1 50 %");
    integers("size=%dx%d", "size=3x4");
    integers("size=%d", "siz");
    integers("%*d%d", "1");
    for (const char *text : {"1.5", " -.5e1x", "1e", "1e+", ".", "inf", "-Infinity!", "nan", "0x1.8p1",
                             "1e999", "1e-999", "7.", "0.1", "16777217.0000001", "0x", "1e-320"})
        real(text);
    whole("  -12z", 10), whole("0x", 16), whole("z", 36), whole("077", 0), whole("+", 10);
    whole("9223372036854775808", 10), whole("-9223372036854775808", 10), whole("99999999999999999999", 10);

    char name[8], rest[16], letter;
    unsigned char small;
    size_t large;
    float single;
    int count = sscanf("kernel_name 300 8000000000 2.5 a-c]d", "%6s%c%*[a-z] %hhu %zu %f %[]a-c-]", name,
                       &letter, &small, &large, &single, rest);
    printf("%d %s %c %d %zu %g %s\n", count, name, letter, small, large, single, rest);
    count = sscanf("key = some value\n", "%[^ =] = %[^\n]", name, rest);
    printf("%d %s|%s\n", count, name, rest);
}
