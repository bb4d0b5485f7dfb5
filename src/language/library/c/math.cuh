// math.h, with C++'s overloads.

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define INFINITY (FLT_MAX * 2)
#define HUGE_VALF INFINITY
#define HUGE_VAL (DBL_MAX * 2)
#define MAXFLOAT FLT_MAX
#define NAN __int_as_float(0x7fc00000)
float __int_as_float(int);

// Integers, and operands of mixed types, are taken as doubles.
template <class A, class B> using __if_numbers = typename __only_if<!__is_class(A) && !__is_class(B)>::type;
#define __UNARY(name) \
    double name(double); \
    float name(float); \
    float name##f(float); \
    template <class T, __if_numbers<T, T> = 0> double name(T x) { return name((double)x); }
#define __BINARY(name) \
    double name(double, double); \
    float name(float, float); \
    float name##f(float, float); \
    template <class A, class B, __if_numbers<A, B> = 0> \
    double name(A a, B b) { return name((double)a, (double)b); }

__UNARY(sqrt) __UNARY(cbrt) __UNARY(fabs)
__UNARY(sin) __UNARY(cos) __UNARY(tan) __UNARY(asin) __UNARY(acos) __UNARY(atan)
__UNARY(sinh) __UNARY(cosh) __UNARY(tanh) __UNARY(asinh) __UNARY(acosh) __UNARY(atanh)
__UNARY(exp) __UNARY(exp2) __UNARY(exp10) __UNARY(expm1)
__UNARY(log) __UNARY(log2) __UNARY(log10) __UNARY(log1p)
__UNARY(floor) __UNARY(ceil) __UNARY(trunc) __UNARY(round) __UNARY(rint) __UNARY(nearbyint)
__UNARY(erf) __UNARY(erfc) __UNARY(tgamma) __UNARY(lgamma)
__BINARY(pow) __BINARY(atan2) __BINARY(hypot) __BINARY(fmin) __BINARY(fmax) __BINARY(fdim)
__BINARY(fmod) __BINARY(remainder) __BINARY(copysign) __BINARY(nextafter)

double fma(double, double, double);
float fma(float, float, float);
float fmaf(float, float, float);
template <class A, class B, class C, __if_numbers<A, B> = 0>
double fma(A a, B b, C c) { return fma((double)a, (double)b, (double)c); }

int abs(int);
long abs(long);
long long abs(long long);
float abs(float);
double abs(double);
long labs(long);
long long llabs(long long);

// A float is exact as a double, so one function serves both.
long lround(double x) { return round(x); }
long lroundf(float x) { return round(x); }
long long llround(double x) { return round(x); }
long long llroundf(float x) { return round(x); }
long lrint(double x) { return rint(x); }
long lrintf(float x) { return rint(x); }
long long llrint(double x) { return rint(x); }
long long llrintf(float x) { return rint(x); }
bool isnan(double x) { return x != x; }
bool isinf(double x) { return fabs(x) > DBL_MAX; }
bool isfinite(double x) { return fabs(x) <= DBL_MAX; }
bool signbit(double x) { return copysign(1.0, x) < 0; }
bool isnormal(double x) { return isfinite(x) && fabs(x) >= DBL_MIN; }
bool isnormal(float x) { return isfinite(x) && fabs(x) >= FLT_MIN; }
void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sin(x), *cosine = cos(x); }
double nan(const char *) { return NAN; }
float nanf(const char *) { return NAN; }

// In three steps, since 2 to the whole power may not fit where the result does.
double ldexp(double x, int power) {
    int bounded = power > 2100 ? 2100 : power < -2100 ? -2100 : power;
    int third = bounded / 3;
    return x * exp2(third) * exp2(third) * exp2(bounded - 2 * third);
}
float ldexpf(float x, int power) { return ldexp((double)x, power); }
float ldexp(float x, int power) { return ldexpf(x, power); }
template <class T, __if_numbers<T, T> = 0> double ldexp(T x, int power) { return ldexp((double)x, power); }
template <class T> auto scalbn(T x, int power) { return ldexp(x, power); }
float scalbnf(float x, int power) { return ldexpf(x, power); }

double frexp(double x, int *power) {
    *power = 0;
    for (; isfinite(x) && fabs(x) >= 1; x /= 2) ++*power;
    for (; x != 0 && fabs(x) < 0.5; x *= 2) --*power;
    return x;
}
float frexpf(float x, int *power) { return frexp((double)x, power); }
float frexp(float x, int *power) { return frexpf(x, power); }
template <class T, __if_numbers<T, T> = 0> double frexp(T x, int *power) { return frexp((double)x, power); }

double modf(double x, double *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0.0 : x - *whole, x);
}
float modff(float x, float *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0.0f : x - *whole, x);
}
float modf(float x, float *whole) { return modff(x, whole); }

int __builtin_popcount(unsigned);
int __builtin_popcountll(unsigned long long);
int __builtin_clz(unsigned);
int __builtin_clzll(unsigned long long);
int __builtin_ctz(unsigned);
int __builtin_ctzll(unsigned long long);
