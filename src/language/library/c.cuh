// The C library. A function with no body is built into the machine.

#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __MEMLOUPE__ 1
#define __linux__ 1
#define __unix__ 1
#define __x86_64__ 1
#define __GNUC__ 13
#define NULL nullptr
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#define assert(test) ((test) ? (void)0 : __assertion_failed(#test))
#define __builtin_expect(value, likely) (value)

typedef unsigned long size_t, uintptr_t, uint64_t, ulong, uintmax_t;
typedef long ssize_t, ptrdiff_t, intptr_t, int64_t, intmax_t, time_t, clock_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned uint32_t, uint;

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615ul
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ull
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL
#define UINT32_C(n) n##U
#define PRId32 "d"
#define PRIu8 "u"
#define PRIu16 "u"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRIX32 "X"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define PRIX64 "lX"
#define PRIuPTR "lu"
#define PRIxPTR "lx"
#define FLT_MAX 3.40282346638528859812e38f
#define FLT_MIN 1.17549435082228750797e-38f
#define FLT_EPSILON 1.1920928955078125e-7f
#define DBL_MAX 1.79769313486231570815e308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.220446049250313e-16

// stdlib.h
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void *aligned_alloc(size_t, size_t);
void *memalign(size_t, size_t);
int posix_memalign(void **, size_t, size_t);
void free(void *);
void *__new(size_t);
void *__new_array(size_t);
void __delete(void *);
void __delete_array(void *);
size_t __allocated_bytes(const void *);
void exit(int);
void abort();
void __assertion_failed(const char *);
int __skipped(const char *) { return 0; }
int __argument_count();
char **__arguments();
unsigned __untimed(unsigned);
int rand();
void srand(unsigned);
long random() { return rand(); }
void srandom(unsigned seed) { srand(seed); }
char *getenv(const char *) { return NULL; }
int setenv(const char *, const char *, int) { return 0; }
int getpagesize() { return 4096; }
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE 30
long sysconf(int name) { return name == _SC_PAGESIZE ? 4096 : -1; }

unsigned long __rand48 = 0;
void srand48(long seed) { __rand48 = (unsigned long)__untimed(seed) << 16 | 0x330e; }
double drand48() {
    __rand48 = (__rand48 * 0x5deece66d + 11) & 0xffffffffffff;
    return __rand48 / 281474976710656.0;
}

// string.h and ctype.h
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *__copy_bytes(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
void bzero(void *to, size_t bytes) { memset(to, 0, bytes); }
char *strcpy(char *to, const char *from) { return (char *)__copy_bytes(to, from, strlen(from) + 1); }
char *strcat(char *to, const char *from) { strcpy(to + strlen(to), from); return to; }
char *strdup(const char *text) { return strcpy((char *)malloc(strlen(text) + 1), text); }
char *strncpy(char *to, const char *from, size_t most) {
    for (size_t i = 0; i < most; i++) to[i] = *from ? *from++ : 0;
    return to;
}
char *strncat(char *to, const char *from, size_t most) {
    char *end = to + strlen(to);
    while (most-- && *from) *end++ = *from++;
    *end = 0;
    return to;
}
int strncmp(const char *a, const char *b, size_t most) {
    for (; most && *a && *a == *b; most--) a++, b++;
    return most ? (unsigned char)*a - (unsigned char)*b : 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
char *strchr(const char *text, int c) {
    for (; *text != (char)c; text++) if (!*text) return NULL;
    return text;
}
char *strrchr(const char *text, int c) {
    for (long i = strlen(text); i >= 0; i--) if (text[i] == (char)c) return text + i;
    return NULL;
}
char *strstr(const char *text, const char *part) {
    for (; strncmp(text, part, strlen(part)); text++) if (!*text) return NULL;
    return text;
}
int isdigit(int c) { return c >= '0' && c <= '9'; }
int islower(int c) { return c >= 'a' && c <= 'z'; }
int isupper(int c) { return c >= 'A' && c <= 'Z'; }
int isalpha(int c) { return islower(c) || isupper(c); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
int isprint(int c) { return c >= ' ' && c <= '~'; }
int ispunct(int c) { return isprint(c) && c != ' ' && !isalnum(c); }
int isxdigit(int c) { return isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'); }
int toupper(int c) { return islower(c) ? c - 32 : c; }
int tolower(int c) { return isupper(c) ? c + 32 : c; }
int strcasecmp(const char *a, const char *b) {
    while (*a && tolower(*a) == tolower(*b)) a++, b++;
    return tolower((unsigned char)*a) - tolower((unsigned char)*b);
}
size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}
char *strtok(char *text, const char *separators) {
    static char *rest;
    if (text) rest = text;
    while (*rest && strchr(separators, *rest)) rest++;
    char *word = *rest ? rest : NULL;
    while (!strchr(separators, *rest)) rest++;
    if (*rest) *rest++ = 0;
    return word;
}

// Options end at the first other argument, as POSIX has it.
char *optarg;
int errno, optind = 1, opterr = 1, optopt;
int getopt(int count, char **words, const char *options) {
    static int at = 1;
    if (optind >= count || words[optind][0] != '-' || !words[optind][1]) return -1;
    if (!strcmp(words[optind], "--")) return optind++, -1;
    char *word = words[optind], *known = strchr(options, optopt = word[at++]);
    bool takes_value = known && known[1] == ':';
    optarg = takes_value && word[at] ? word + at : NULL;
    if (takes_value || !word[at]) optind++, at = 1;
    if (takes_value && !optarg && optind < count) optarg = words[optind++];
    return !known || optopt == ':' ? '?' : takes_value && !optarg ? (*options == ':' ? ':' : '?') : optopt;
}

long strtol(const char *text, char **end, int base) {
    while (isspace(*text)) text++;
    bool negative = *text == '-';
    if (negative || *text == '+') text++;
    if ((base == 0 || base == 16) && text[0] == '0' && tolower(text[1]) == 'x') text += 2, base = 16;
    if (base == 0) base = *text == '0' ? 8 : 10;
    long value = 0;
    for (; isalnum(*text); text++) {
        int digit = isdigit(*text) ? *text - '0' : tolower(*text) - 'a' + 10;
        if (digit >= base) break;
        value = value * base + digit;
    }
    if (end) *end = text;
    return negative ? -value : value;
}
long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long strtoul(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long strtoull(const char *text, char **end, int base) { return strtol(text, end, base); }
int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long atoll(const char *text) { return strtol(text, NULL, 10); }
double __parse_double(const char *, int *);
double strtod(const char *text, char **end) {
    int length;
    double value = __parse_double(text, &length);
    if (end) *end = text + length;
    return value;
}
float strtof(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }

// A merge sort, which like glibc's keeps equal elements in order.
void __merge_sort(char *items, char *spare, size_t count, size_t size, int (*order)(const void *, const void *)) {
    if (count < 2) return;
    char *left = items, *middle = items + count / 2 * size, *right = middle, *end = items + count * size;
    __merge_sort(items, spare, count / 2, size, order);
    __merge_sort(middle, spare, count - count / 2, size, order);
    for (char *to = spare; left < middle || right < end; to += size) {
        char *&from = *(right == end || (left < middle && order(left, right) <= 0) ? &left : &right);
        __copy_bytes(to, from, size);
        from += size;
    }
    __copy_bytes(items, spare, count * size);
}
void qsort(void *items, size_t count, size_t size, int (*order)(const void *, const void *)) {
    char *spare = (char *)malloc(count * size);
    __merge_sort((char *)items, spare, count, size, order);
    free(spare);
}

// stdio.h
typedef struct __file FILE;
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)
#define EOF (-1)
#define _IONBF 2
int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int puts(const char *text) { return printf("%s\n", text); }
int fputs(const char *text, FILE *file) { return fprintf(file, "%s", text); }
int fputc(int c, FILE *file) { fprintf(file, "%c", c); return c; }
int putc(int c, FILE *file) { return fputc(c, file); }
int putchar(int c) { return fputc(c, stdout); }
size_t fwrite(const void *from, size_t size, size_t count, FILE *file) {
    for (size_t i = 0; i < size * count; i++) fputc(((char *)from)[i], file);
    return count;
}
int fflush(FILE *) { return 0; }
void setbuf(FILE *, char *) {}
int setvbuf(FILE *, char *, int, size_t) { return 0; }
void perror(const char *text) { fprintf(stderr, "%s\n", text); }
int getchar() { return EOF; }

// time.h
#define CLOCKS_PER_SEC 1000000L
enum { CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_MONOTONIC_RAW = 4 };
struct timeval { long tv_sec, tv_usec; };
struct timespec { long tv_sec, tv_nsec; };
struct timezone { int tz_minuteswest, tz_dsttime; };
long __timer();
long clock() { return __timer(); }
long clock64() { return __timer(); }
long time(long *copy) { return copy ? *copy = __timer() / 1000000000 : __timer() / 1000000000; }
double difftime(long end, long start) { return end - start; }
double omp_get_wtime() { return __timer() * 1e-9; }
int gettimeofday(timeval *now, void *) { now->tv_sec = time(NULL); now->tv_usec = __timer() / 1000; return 0; }
int clock_gettime(int, timespec *now) { now->tv_sec = time(NULL); now->tv_nsec = __timer(); return 0; }
unsigned sleep(unsigned) { return 0; }
int usleep(unsigned) { return 0; }

// math.h
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define INFINITY (FLT_MAX * 2)
#define HUGE_VALF INFINITY
#define HUGE_VAL (DBL_MAX * 2)
#define NAN __int_as_float(0x7fc00000)
#define __UNARY(name) double name(double); float name(float); float name##f(float);
#define __BINARY(name) double name(double, double); float name(float, float); float name##f(float, float);
__UNARY(sqrt) __UNARY(cbrt) __UNARY(rsqrt) __UNARY(fabs) __UNARY(sin) __UNARY(cos) __UNARY(tan) __UNARY(asin)
__UNARY(acos) __UNARY(atan) __UNARY(sinh) __UNARY(cosh) __UNARY(tanh) __UNARY(asinh) __UNARY(acosh) __UNARY(atanh)
__UNARY(exp) __UNARY(exp2) __UNARY(exp10) __UNARY(expm1) __UNARY(log) __UNARY(log2) __UNARY(log10) __UNARY(log1p)
__UNARY(floor) __UNARY(ceil) __UNARY(trunc) __UNARY(round) __UNARY(rint) __UNARY(nearbyint) __UNARY(erf)
__UNARY(erfc) __UNARY(tgamma) __UNARY(lgamma)
__BINARY(pow) __BINARY(atan2) __BINARY(hypot) __BINARY(fmin) __BINARY(fmax) __BINARY(fmod) __BINARY(copysign)
__BINARY(remainder) __BINARY(nextafter) __BINARY(fdim)
double fma(double, double, double);
float fma(float, float, float);
float fmaf(float, float, float);
int abs(int);
long abs(long);
double abs(double);
float abs(float);
long labs(long);
long llabs(long);
long lround(double x) { return round(x); }
long lroundf(float x) { return round(x); }
long llround(double x) { return round(x); }
long lrint(double x) { return rint(x); }
long lrintf(float x) { return rint(x); }
long llrint(double x) { return rint(x); }
double ldexp(double x, int power) { return x * exp2((double)power); }
float ldexpf(float x, int power) { return ldexp(x, power); }
double modf(double x, double *whole) { return x - (*whole = trunc(x)); }
float modff(float x, float *whole) { return x - (*whole = trunc(x)); }
bool isnan(double x) { return x != x; }
bool isinf(double x) { return fabs(x) > DBL_MAX; }
bool isfinite(double x) { return fabs(x) <= DBL_MAX; }
bool signbit(double x) { return copysign(1.0, x) < 0; }
double frexp(double x, int *power) {
    *power = 0;
    for (; isfinite(x) && fabs(x) >= 1; x /= 2) ++*power;
    for (; x != 0 && fabs(x) < 0.5; x *= 2) --*power;
    return x;
}
float frexpf(float x, int *power) { return frexp(x, power); }
int __builtin_popcount(unsigned);
int __builtin_popcountll(unsigned long);
int __builtin_clz(unsigned);
int __builtin_clzll(unsigned long);
int __builtin_ctz(unsigned);
int __builtin_ctzll(unsigned long);

long __file_open(const char *path, int flags);
long __file_read(int descriptor, void *to, size_t bytes);
long __file_write(int descriptor, const void *from, size_t bytes);
long __file_seek(int descriptor, long offset, int whence);
long __file_close(int descriptor);
long __file_remove(const char *path);
long __file_rename(const char *from, const char *to);
