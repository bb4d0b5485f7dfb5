// The C library's names in `std`, as <cstdio> and its kin give them.

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::int_fast32_t, ::int_fast64_t, ::uint_fast32_t, ::uint_fast64_t;
using ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t;

using ::isdigit, ::isupper, ::islower, ::isalpha, ::isxdigit, ::isspace, ::isprint, ::isgraph, ::isblank;
using ::iscntrl, ::isalnum, ::ispunct, ::toupper, ::tolower;

using ::malloc, ::calloc, ::realloc, ::aligned_alloc, ::free;
using ::memcpy, ::memmove, ::memset, ::memcmp, ::memchr;
using ::strlen, ::strcpy, ::strncpy, ::strcat, ::strncat, ::strcmp, ::strncmp, ::strchr, ::strrchr, ::strstr;
using ::strspn, ::strcspn, ::strpbrk, ::strtok, ::strerror;

using ::sqrt, ::cbrt, ::fabs, ::abs, ::labs, ::llabs, ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2;
using ::sinh, ::cosh, ::tanh, ::asinh, ::acosh, ::atanh, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10;
using ::log1p, ::floor, ::ceil, ::trunc, ::round, ::rint, ::nearbyint, ::erf, ::erfc, ::tgamma, ::lgamma;
using ::pow, ::hypot, ::fmin, ::fmax, ::fdim, ::fmod, ::remainder, ::copysign, ::nextafter, ::fma;
using ::lround, ::llround, ::lrint, ::llrint, ::ldexp, ::scalbn, ::frexp, ::modf, ::nan, ::nanf;
using ::isnan, ::isinf, ::isfinite, ::isnormal, ::signbit;
using ::cbrtf, ::exp2f, ::log2f, ::log1pf, ::truncf, ::roundf, ::erff, ::fminf, ::fmaxf, ::fmaf, ::hypotf;

using ::strtol, ::strtoul, ::strtoll, ::strtoull, ::strtod, ::strtof, ::atoi, ::atol, ::atoll, ::atof;
using ::rand, ::srand, ::div_t, ::ldiv_t, ::div, ::ldiv, ::qsort, ::bsearch;
using ::_Exit, ::getenv;

using ::FILE, ::printf, ::fprintf, ::sprintf, ::snprintf, ::scanf, ::fscanf, ::sscanf;
using ::fopen, ::fclose, ::fflush, ::setbuf, ::setvbuf, ::feof, ::ferror, ::clearerr, ::remove, ::rename;
using ::ftell, ::fseek, ::rewind, ::fwrite, ::fputc, ::putc, ::putchar, ::fputs, ::puts, ::perror;
using ::freopen, ::fread, ::fgetc, ::getc, ::getchar, ::ungetc, ::fgets;

using ::time_t, ::clock_t, ::timespec, ::clock, ::time, ::difftime;
}
