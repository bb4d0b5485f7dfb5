// The 16-bit floats __half and __nv_bfloat16, and their pairs.
// Each operation is done in double, and then rounded once.

// In these macros H is the type, H2 its pair, and `name` what CUDA's functions call it.
#define __NARROW_ARITHMETIC(H, op) \
    friend H operator op(const H &a, const H &b) { return H((double)a.__value() op b.__value()); } \
    friend H &operator op##=(H &a, const H &b) { return a = a op b; }
#define __NARROW_COMPARISON(H, op) \
    friend bool operator op(const H &a, const H &b) { return a.__value() op b.__value(); }
#define __NARROW_TYPE(H, name) \
    float __##name##_value(unsigned short bits); \
    unsigned short __##name##_bits_rn(double x); \
    struct H##_raw { unsigned short x; }; \
    struct H { \
        unsigned short __x; \
        H() = default; \
        H(double x) : __x(__##name##_bits_rn(x)) {} \
        H(const H##_raw &raw) : __x(raw.x) {} \
        float __value() const { return __##name##_value(__x); } \
        operator float() const { return __##name##_value(__x); } \
        operator H##_raw() const { return {__x}; } \
        __NARROW_ARITHMETIC(H, +) \
        __NARROW_ARITHMETIC(H, -) \
        __NARROW_ARITHMETIC(H, *) \
        __NARROW_ARITHMETIC(H, /) \
        __NARROW_COMPARISON(H, ==) \
        __NARROW_COMPARISON(H, !=) \
        __NARROW_COMPARISON(H, <) \
        __NARROW_COMPARISON(H, <=) \
        __NARROW_COMPARISON(H, >) \
        __NARROW_COMPARISON(H, >=) \
        friend H operator+(const H &a) { return a; } \
        friend H operator-(const H &a) { return H(-a.__value()); } \
        friend H &operator++(H &a) { return a += H(1); } \
        friend H &operator--(H &a) { return a -= H(1); } \
        friend H operator++(H &a, int) { H old = a; ++a; return old; } \
        friend H operator--(H &a, int) { H old = a; --a; return old; } \
    };

#define __PAIR_ARITHMETIC(H2, op) \
    friend H2 operator op(const H2 &a, const H2 &b) { return H2(a.x op b.x, a.y op b.y); } \
    friend H2 &operator op##=(H2 &a, const H2 &b) { return a = a op b; }
#define __PAIR_COMPARISON(H2, op) \
    friend bool operator op(const H2 &a, const H2 &b) { return a.x op b.x && a.y op b.y; }
#define __PAIR_TYPE(H, H2) \
    struct alignas(4) H2 { \
        H x, y; \
        H2() = default; \
        H2(const H &x, const H &y) : x(x), y(y) {} \
        __PAIR_ARITHMETIC(H2, +) \
        __PAIR_ARITHMETIC(H2, -) \
        __PAIR_ARITHMETIC(H2, *) \
        __PAIR_ARITHMETIC(H2, /) \
        __PAIR_COMPARISON(H2, ==) \
        __PAIR_COMPARISON(H2, !=) \
        __PAIR_COMPARISON(H2, <) \
        __PAIR_COMPARISON(H2, <=) \
        __PAIR_COMPARISON(H2, >) \
        __PAIR_COMPARISON(H2, >=) \
        friend H2 operator-(const H2 &a) { return H2(-a.x, -a.y); } \
    };

#define __NARROW_ROUNDED(H, name, mode, to_whole) \
    unsigned short __##name##_bits_##mode(double x); \
    H __float2##name##_##mode(float x) { return H##_raw{__##name##_bits_##mode(x)}; } \
    H __int2##name##_##mode(int x) { return H##_raw{__##name##_bits_##mode(x)}; } \
    H __uint2##name##_##mode(unsigned x) { return H##_raw{__##name##_bits_##mode(x)}; } \
    int __##name##2int_##mode(const H &a) { return to_whole(a.__value()); } \
    unsigned __##name##2uint_##mode(const H &a) { return to_whole(a.__value()); }
#define __NARROW_CONVERSIONS(H, H2, name) \
    __NARROW_ROUNDED(H, name, rn, rint) \
    __NARROW_ROUNDED(H, name, rz, trunc) \
    __NARROW_ROUNDED(H, name, ru, ceil) \
    __NARROW_ROUNDED(H, name, rd, floor) \
    H __float2##name(float x) { return H(x); } \
    H __double2##name(double x) { return H(x); } \
    float __##name##2float(const H &a) { return a.__value(); } \
    short __##name##_as_short(const H &a) { return a.__x; } \
    unsigned short __##name##_as_ushort(const H &a) { return a.__x; } \
    H __short_as_##name(short bits) { return H##_raw{(unsigned short)bits}; } \
    H __ushort_as_##name(unsigned short bits) { return H##_raw{bits}; } \
    H2 make_##name##2(const H &x, const H &y) { return H2(x, y); } \
    H2 __halves2##name##2(const H &x, const H &y) { return H2(x, y); } \
    H2 __##name##2##name##2(const H &a) { return H2(a, a); } \
    H2 __float2##name##2_rn(float x) { return H2(x, x); } \
    H2 __floats2##name##2_rn(float x, float y) { return H2(x, y); } \
    H2 __float22##name##2_rn(float2 pair) { return H2(pair.x, pair.y); } \
    float2 __##name##22float2(const H2 &a) { return {a.x.__value(), a.y.__value()}; } \
    H __low2##name(const H2 &a) { return a.x; } \
    H __high2##name(const H2 &a) { return a.y; } \
    H2 __low2##name##2(const H2 &a) { return H2(a.x, a.x); } \
    H2 __high2##name##2(const H2 &a) { return H2(a.y, a.y); } \
    H2 __lows2##name##2(const H2 &a, const H2 &b) { return H2(a.x, b.x); } \
    H2 __highs2##name##2(const H2 &a, const H2 &b) { return H2(a.y, b.y); } \
    H2 __lowhigh2highlow(const H2 &a) { return H2(a.y, a.x); } \
    float __low2float(const H2 &a) { return a.x.__value(); } \
    float __high2float(const H2 &a) { return a.y.__value(); }

// Each function has a form for one value, and one for a pair. `x` and `y` stand for the operands.
#define __NARROW_UNARY(H, H2, single, paired, result) \
    H single(const H &a) { double x = a.__value(); return H(result); } \
    H2 paired(const H2 &a) { return H2(single(a.x), single(a.y)); }
#define __NARROW_BINARY(H, H2, single, paired, result) \
    H single(const H &a, const H &b) { double x = a.__value(), y = b.__value(); return H(result); } \
    H2 paired(const H2 &a, const H2 &b) { return H2(single(a.x, b.x), single(a.y, b.y)); }
#define __NARROW_TEST(H, H2, test, holds) \
    bool __h##test(const H &a, const H &b) { return holds; } \
    H2 __h##test##2(const H2 &a, const H2 &b) { return H2(__h##test(a.x, b.x), __h##test(a.y, b.y)); } \
    bool __hb##test##2(const H2 &a, const H2 &b) { return __h##test(a.x, b.x) && __h##test(a.y, b.y); }
#define __NARROW_MATH(H, H2) \
    __NARROW_BINARY(H, H2, __hadd, __hadd2, x + y) \
    __NARROW_BINARY(H, H2, __hsub, __hsub2, x - y) \
    __NARROW_BINARY(H, H2, __hmul, __hmul2, x * y) \
    __NARROW_BINARY(H, H2, __hdiv, __h2div, x / y) \
    __NARROW_BINARY(H, H2, __hadd_rn, __hadd2_rn, x + y) \
    __NARROW_BINARY(H, H2, __hsub_rn, __hsub2_rn, x - y) \
    __NARROW_BINARY(H, H2, __hmul_rn, __hmul2_rn, x * y) \
    __NARROW_BINARY(H, H2, __hmin, __hmin2, fmin(x, y)) \
    __NARROW_BINARY(H, H2, __hmax, __hmax2, fmax(x, y)) \
    __NARROW_UNARY(H, H2, __hneg, __hneg2, -x) \
    __NARROW_UNARY(H, H2, __habs, __habs2, fabs(x)) \
    __NARROW_UNARY(H, H2, hsqrt, h2sqrt, sqrt(x)) \
    __NARROW_UNARY(H, H2, hrsqrt, h2rsqrt, rsqrt(x)) \
    __NARROW_UNARY(H, H2, hrcp, h2rcp, 1 / x) \
    __NARROW_UNARY(H, H2, hexp, h2exp, exp(x)) \
    __NARROW_UNARY(H, H2, hexp2, h2exp2, exp2(x)) \
    __NARROW_UNARY(H, H2, hlog, h2log, log(x)) \
    __NARROW_UNARY(H, H2, hlog2, h2log2, log2(x)) \
    __NARROW_UNARY(H, H2, hsin, h2sin, sin(x)) \
    __NARROW_UNARY(H, H2, hcos, h2cos, cos(x)) \
    __NARROW_UNARY(H, H2, htanh, h2tanh, tanh(x)) \
    __NARROW_UNARY(H, H2, hfloor, h2floor, floor(x)) \
    __NARROW_UNARY(H, H2, hceil, h2ceil, ceil(x)) \
    __NARROW_UNARY(H, H2, htrunc, h2trunc, trunc(x)) \
    __NARROW_UNARY(H, H2, hrint, h2rint, rint(x)) \
    __NARROW_TEST(H, H2, eq, a == b) \
    __NARROW_TEST(H, H2, ne, a < b || a > b) \
    __NARROW_TEST(H, H2, lt, a < b) \
    __NARROW_TEST(H, H2, le, a <= b) \
    __NARROW_TEST(H, H2, gt, a > b) \
    __NARROW_TEST(H, H2, ge, a >= b) \
    bool __hisnan(const H &a) { return a != a; } \
    int __hisinf(const H &a) { return (a.__value() == CUDART_INF_F) - (a.__value() == -CUDART_INF_F); } \
    H __hfma(const H &a, const H &b, const H &c) { \
        return H((double)a.__value() * b.__value() + c.__value()); \
    } \
    H2 __hfma2(const H2 &a, const H2 &b, const H2 &c) { \
        return H2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)); \
    }

#define __NARROW_SHUFFLE(H, H2, shuffle, Operand) \
    H shuffle(unsigned mask, const H &a, Operand operand, int width = 32) { \
        return H##_raw{(unsigned short)shuffle(mask, (int)a.__x, operand, width)}; \
    } \
    H2 shuffle(unsigned mask, const H2 &a, Operand operand, int width = 32) { \
        return {shuffle(mask, a.x, operand, width), shuffle(mask, a.y, operand, width)}; \
    }
#define __NARROW_SHARING(H, H2, name) \
    __NARROW_SHUFFLE(H, H2, __shfl_sync, int) \
    __NARROW_SHUFFLE(H, H2, __shfl_up_sync, unsigned) \
    __NARROW_SHUFFLE(H, H2, __shfl_down_sync, unsigned) \
    __NARROW_SHUFFLE(H, H2, __shfl_xor_sync, int) \
    unsigned short __atomic_add_##name(unsigned short *address, unsigned short bits); \
    H atomicAdd(H *address, H value) { return H##_raw{__atomic_add_##name(&address->__x, value.__x)}; } \
    H2 atomicAdd(H2 *address, H2 value) { \
        return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)}; \
    }

#define __NARROW_FLOAT(H, H2, name) \
    __NARROW_TYPE(H, name) \
    __PAIR_TYPE(H, H2) \
    __NARROW_CONVERSIONS(H, H2, name) \
    __NARROW_MATH(H, H2) \
    __NARROW_SHARING(H, H2, name)
__NARROW_FLOAT(__half, __half2, half)
__NARROW_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16)

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
