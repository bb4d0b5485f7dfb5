#include <ctype.h>
#include <getopt.h>
#include <initializer_list>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/utsname.h>

const char *type(float) { return "float"; }
const char *type(double) { return "double"; }
const char *type(int) { return "int"; }
const char *type(long) { return "long"; }
const char *type(long long) { return "long long"; }
const char *type(char *) { return "char *"; }
const char *type(const char *) { return "const char *"; }
int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
void farewell() { puts("farewell"); }

int main() {
    atexit(farewell);
    char text[] = "a,b;;c";
    printf("%s %s %s %s\n", type(sqrt(2)), type(sqrt(2.f)), type(pow(2.f, 2)), type(std::pow(2.f, 2.f)));
    printf("%s %s %s %s\n", type(abs('a')), type(abs(-1LL)), type(std::abs(-1.f)), type(fmax(1, 2.f)));
    printf("%s %s %s\n", type(strchr(text, 'b')), type(strchr("ab", 'b')), type(ceil(7u)));
    int power;
    double whole, part = modf(-2.75, &whole), fraction = frexp(48, &power);
    printf("%g %g %g %d %g %ld %d\n", whole, part, fraction, power, ldexp(1e-300, 1500), lround(-2.5),
           isnan(NAN));

    for (char *word = strtok(text, ",;"); word; word = strtok(NULL, ",;")) printf("<%s>", word);
    printf(" %d %zu %zu %s\n", strncasecmp("Device=1", "DEVICE", 6), strspn("aab", "a"), strcspn("ab=", "="),
           strstr("pitched", "ch"));
    for (int c : {0, 9, 32, 48, 65, 96, 102, 122, 127, 200, EOF})
        printf("%d%d%d%d%d%d%d ", !isalpha(c), !isdigit(c), !isspace(c), !ispunct(c), !isxdigit(c),
               !iscntrl(c), toupper(c));

    int numbers[] = {5, 3, 9, 1}, key = 5;
    qsort(numbers, 4, sizeof(int), ascending);
    unsigned seed = 7;
    srand48(3);
    printf("\n%td %d ", (int *)bsearch(&key, numbers, 4, sizeof(int), ascending) - numbers, rand_r(&seed));
    printf("%.12f ", drand48());
    printf("%ld %d\n", lrand48(), div(-7, 2).rem);

    char *pages = (char *)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    printf("%d %d ", (int)((size_t)pages % 4096), pages[8191]);
    utsname system;
    uname(&system);
    setenv("BLOCKS", "4", 1), setenv("BLOCKS", "8", 0);
    printf("%d %s %s\n", munmap(pages, 8192), system.sysname, getenv("BLOCKS"));

    timeval early = {1, 900000}, late = {3, 200000}, gap;
    timersub(&early, &late, &gap);
    printf("%ld %ld %d\n", gap.tv_sec, gap.tv_usec, timercmp(&early, &late, <));
    for (const char *path : {"data/in.pgm", "/a//b/", "/a", "a", "/", ""}) {
        char one[16], other[16];
        printf("%s %s, ", dirname(strcpy(one, path)), basename(strcpy(other, path)));
    }

    const char *words[] = {"p", "in", "-vn3", "out", "--size", "9", "-x", "--ver", "-n", "4", "--", "-v"};
    option options[] = {{"size", required_argument, 0, 's'}, {"verbose", no_argument, 0, 'v'}, {0, 0, 0, 0}};
    for (int c; (c = getopt_long(12, (char **)words, ":vn:", options, NULL)) != -1;)
        printf("%c%s ", c, optarg ? optarg : "");
    for (; optind < 12; optind++) printf("%s ", words[optind]);
    printf("\n%#g %#.0e %#.3g %.0f\n", 1.0, 2.0, 100.0, 0.5);
}
