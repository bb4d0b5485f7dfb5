// The mathematics that CUDA adds to C's: min and max, fast and rounded forms, and work on bits.

#define CUDART_PI_F 3.141592654f
#define CUDART_PI 3.1415926535897931
#define CUDART_INF_F __int_as_float(0x7f800000)
#define CUDART_NAN_F __int_as_float(0x7fffffff)
#define CUDART_MAX_NORMAL_F 3.402823466e38f
#define CUDART_INF __longlong_as_double(0x7ff0000000000000LL)
#define CUDART_NAN __longlong_as_double(0xfff8000000000000ULL)

// Operands of two types of one size meet in the second of them.
#define __EXTREME(name, Lesser, Common) \
    Lesser name(Lesser a, Lesser b); \
    Common name(Common a, Common b); \
    Common name(Lesser a, Common b) { return name((Common)a, b); } \
    Common name(Common a, Lesser b) { return name(a, (Common)b); }
#define __EXTREMES(Lesser, Common) __EXTREME(min, Lesser, Common) __EXTREME(max, Lesser, Common)
__EXTREMES(int, unsigned)
__EXTREMES(long, unsigned long)
__EXTREMES(long long, unsigned long long)
__EXTREMES(float, double)
unsigned umin(unsigned a, unsigned b) { return min(a, b); }
unsigned umax(unsigned a, unsigned b) { return max(a, b); }
long long llmin(long long a, long long b) { return min(a, b); }
long long llmax(long long a, long long b) { return max(a, b); }
unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// Functions that C lacks, each for double and for float.
#define __EXTRA_MATH(T, f) \
    T rsqrt##f(T x); \
    T sinpi##f(T x); \
    T cospi##f(T x); \
    T rcbrt##f(T x) { return 1 / cbrt((double)x); } \
    T rhypot##f(T x, T y) { return 1 / hypot((double)x, (double)y); } \
    T norm3d##f(T x, T y, T z) { return hypot(hypot((double)x, (double)y), (double)z); } \
    T rnorm3d##f(T x, T y, T z) { return 1 / hypot(hypot((double)x, (double)y), (double)z); } \
    T normcdf##f(T x) { return erfc(-0.70710678118654752440 * x) / 2; } \
    void sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi##f(x), *cosine = cospi##f(x); }
__EXTRA_MATH(double, )
__EXTRA_MATH(float, f)
float rsqrt(float x);

// The fast forms, which the model computes in full precision.
float __sinf(float x);
float __cosf(float x);
float __tanf(float x);
float __tanhf(float x);
float __expf(float x);
float __exp10f(float x);
float __logf(float x);
float __log2f(float x);
float __log10f(float x);
float __powf(float x, float y);
float __fdividef(float x, float y);
float fdividef(float x, float y);
void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
float __frsqrt_rn(float x) { return rsqrtf(x); }

// Arithmetic and conversions that round to nearest, toward zero, up or down, and are never fused.
#define __ROUNDED(mode, to_whole) \
    float __fadd_##mode(float a, float b); \
    float __fsub_##mode(float a, float b); \
    float __fmul_##mode(float a, float b); \
    float __fdiv_##mode(float a, float b); \
    float __fsqrt_##mode(float x); \
    float __fmaf_##mode(float a, float b, float c); \
    float __frcp_##mode(float x) { return __fdiv_##mode(1, x); } \
    double __dadd_##mode(double a, double b); \
    double __dsub_##mode(double a, double b); \
    double __dmul_##mode(double a, double b); \
    double __ddiv_##mode(double a, double b); \
    double __dsqrt_##mode(double x); \
    double __fma_##mode(double a, double b, double c); \
    double __drcp_##mode(double x) { return __ddiv_##mode(1, x); } \
    float __double2float_##mode(double x); \
    float __int2float_##mode(int x); \
    float __uint2float_##mode(unsigned x); \
    float __ll2float_##mode(long long x); \
    float __ull2float_##mode(unsigned long long x); \
    double __ll2double_##mode(long long x); \
    double __ull2double_##mode(unsigned long long x); \
    int __float2int_##mode(float x) { return to_whole(x); } \
    unsigned __float2uint_##mode(float x) { return to_whole(x); } \
    long long __float2ll_##mode(float x) { return to_whole(x); } \
    unsigned long long __float2ull_##mode(float x) { return to_whole(x); } \
    int __double2int_##mode(double x) { return to_whole(x); } \
    unsigned __double2uint_##mode(double x) { return to_whole(x); } \
    long long __double2ll_##mode(double x) { return to_whole(x); } \
    unsigned long long __double2ull_##mode(double x) { return to_whole(x); }
__ROUNDED(rn, rint)
__ROUNDED(rz, trunc)
__ROUNDED(ru, ceil)
__ROUNDED(rd, floor)
double __int2double_rn(int x) { return x; }
double __uint2double_rn(unsigned x) { return x; }

// The same bits as another type.
int __float_as_int(float x);
unsigned __float_as_uint(float x);
float __int_as_float(int bits);
float __uint_as_float(unsigned bits);
long long __double_as_longlong(double x);
double __longlong_as_double(long long bits);
int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
int __double2loint(double x) { return __double_as_longlong(x); }
double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}

// Counting and moving bits.
int __popc(unsigned bits);
int __popcll(unsigned long long bits);
int __clz(unsigned bits);
int __clzll(unsigned long long bits);
int __ffs(unsigned bits);
int __ffsll(unsigned long long bits);
unsigned __brev(unsigned bits);
unsigned long long __brevll(unsigned long long bits);
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) << (shift & 31) >> 32;
}
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) >> (shift & 31);
}
unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}
unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

// Parts of products, differences and means.
int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
int __mulhi(int a, int b) { return (long long)a * b >> 32; }
unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
long long __mul64hi(long long a, long long b);
unsigned long long __umul64hi(unsigned long long a, unsigned long long b);
unsigned __sad(int a, int b, unsigned sum) { return (unsigned)max(a, b) - min(a, b) + sum; }
unsigned __usad(unsigned a, unsigned b, unsigned sum) { return max(a, b) - min(a, b) + sum; }
int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }

// The dot product of four bytes, added to a sum.
int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (signed char)(a >> shift) * (signed char)(b >> shift);
    return sum;
}
unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
}
int __dp4a(char4 a, char4 b, int sum) { return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
