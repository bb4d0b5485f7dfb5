// What the compiler predefines, the integer types and their limits.

#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __MEMLOUPE__ 1

// Keywords as C and gcc spell them.
#define _Alignas alignas
#define _Alignof alignof
#define _Bool bool
#define _Static_assert static_assert
#define __alignof alignof

#define __linux__ 1
#define __linux 1
#define __unix__ 1
#define __x86_64__ 1
#define __LP64__ 1
#define __GNUC__ 13
#define NULL __null
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assertion_failed(#__VA_ARGS__))
#define __builtin_expect(value, likely) (value)

void __assertion_failed(const char *);
// Ends the run with "Not supported: WHAT."
void __unsupported(const char *what);

// `typename __only_if<TEST>::type = 0`, as a template's last parameter, hides it unless the test holds.
template <bool> struct __only_if {};
template <> struct __only_if<true> { typedef int type; };

typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t, u_char, u_int8_t;
typedef short int16_t, int_least16_t;
typedef unsigned short uint16_t, uint_least16_t, ushort, u_int16_t;
typedef int int32_t, int_least32_t, pid_t;
typedef unsigned uint32_t, uint_least32_t, uint, u_int32_t, mode_t;
typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t;
typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, u_int64_t;
typedef long ssize_t, intptr_t, intmax_t, off_t;
typedef unsigned long uintptr_t, uintmax_t, ulong;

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
#define PTRDIFF_MAX LONG_MAX
#define INTPTR_MAX LONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define INT32_C(n) n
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
#define FLT_DIG 6
#define DBL_DIG 15
#define FLT_MANT_DIG 24
#define DBL_MANT_DIG 53
#define PATH_MAX 4096
