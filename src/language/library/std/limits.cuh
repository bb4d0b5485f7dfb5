// <limits>

namespace std {

template <class T> struct numeric_limits {
    static_assert(is_integral_v<T>, "`numeric_limits` is only supported for the built-in numbers");
    static constexpr bool is_specialized = true;
    static constexpr bool is_integer = true;
    static constexpr bool is_exact = true;
    static constexpr bool is_signed = T(-1) < T(0);
    static constexpr bool has_infinity = false;
    static constexpr bool has_quiet_NaN = false;
    static constexpr int radix = 2;
    static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 30103 / 100000;
    static constexpr int max_digits10 = 0;

    static constexpr T max() { return ULONG_MAX >> (64 - digits); }
    static constexpr T min() { return is_signed ? -max() - 1 : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T denorm_min() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

template <class T> struct __float_limits {
    static constexpr bool __is_single = sizeof(T) == 4;
    static constexpr bool is_specialized = true;
    static constexpr bool is_integer = false;
    static constexpr bool is_exact = false;
    static constexpr bool is_signed = true;
    static constexpr bool is_iec559 = true;
    static constexpr bool has_infinity = true;
    static constexpr bool has_quiet_NaN = true;
    static constexpr int radix = 2;
    static constexpr int digits = __is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    static constexpr int digits10 = __is_single ? FLT_DIG : DBL_DIG;
    static constexpr int max_digits10 = __is_single ? 9 : 17;
    static constexpr int min_exponent = __is_single ? -125 : -1021;
    static constexpr int max_exponent = __is_single ? 128 : 1024;

    static constexpr T max() { return __is_single ? FLT_MAX : DBL_MAX; }
    static constexpr T min() { return __is_single ? FLT_MIN : DBL_MIN; }
    static constexpr T lowest() { return -max(); }
    static constexpr T epsilon() { return __is_single ? FLT_EPSILON : DBL_EPSILON; }
    static constexpr T denorm_min() { return min() * epsilon(); }
    static constexpr T infinity() { return HUGE_VAL; }
    static constexpr T quiet_NaN() { return NAN; }
};
template <> struct numeric_limits<float> : __float_limits<float> {};
template <> struct numeric_limits<double> : __float_limits<double> {};

}
