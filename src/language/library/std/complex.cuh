// <complex>, for `float` and `double`.

namespace std {

template <class T> class complex {
    static_assert(is_floating_point_v<T>, "`complex` is only supported for `float` and `double`");
    T __re;
    T __im;

public:
    typedef T value_type;
    constexpr complex(T real = 0, T imaginary = 0) : __re(real), __im(imaginary) {}
    template <class U> constexpr complex(const complex<U> &other) : __re(other.real()), __im(other.imag()) {}

    constexpr T real() const { return __re; }
    constexpr T imag() const { return __im; }
    void real(T value) { __re = value; }
    void imag(T value) { __im = value; }

    template <class U> complex &operator+=(const U &other) { return *this = *this + __operand(other); }
    template <class U> complex &operator-=(const U &other) { return *this = *this - __operand(other); }
    template <class U> complex &operator*=(const U &other) { return *this = *this * __operand(other); }
    template <class U> complex &operator/=(const U &other) { return *this = *this / __operand(other); }

private:
    static T __operand(T real) { return real; }
    template <class U> static complex __operand(const complex<U> &other) { return other; }
};

// Smith's method, which avoids overflow. Floats are divided as doubles, where none can arise.
template <class T> complex<T> __divide(const complex<T> &above, const complex<T> &below) {
    double a = above.real(), b = above.imag(), c = below.real(), d = below.imag();
    if (c == 0 && d == 0) return complex<T>(a / c, b / c);
    if (sizeof(T) == 4)
        return complex<T>((a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d));
    if (fabs(c) < fabs(d)) {
        double slope = c / d;
        return complex<T>((a * slope + b) / (c * slope + d), (b * slope - a) / (c * slope + d));
    }
    double slope = d / c;
    return complex<T>((b * slope + a) / (d * slope + c), (b - a * slope) / (d * slope + c));
}

#define __ON_COMPLEX(symbol, A, B, ...) \
    template <class T> complex<T> operator symbol(const A &a, const B &b) { return complex<T>(__VA_ARGS__); }
__ON_COMPLEX(+, complex<T>, complex<T>, a.real() + b.real(), a.imag() + b.imag())
__ON_COMPLEX(+, complex<T>, T, a.real() + b, a.imag())
__ON_COMPLEX(+, T, complex<T>, a + b.real(), b.imag())
__ON_COMPLEX(-, complex<T>, complex<T>, a.real() - b.real(), a.imag() - b.imag())
__ON_COMPLEX(-, complex<T>, T, a.real() - b, a.imag())
__ON_COMPLEX(-, T, complex<T>, a - b.real(), -b.imag())
__ON_COMPLEX(*, complex<T>, complex<T>, a.real() * b.real() - a.imag() * b.imag(),
             a.real() * b.imag() + a.imag() * b.real())
__ON_COMPLEX(*, complex<T>, T, a.real() * b, a.imag() * b)
__ON_COMPLEX(*, T, complex<T>, a * b.real(), a * b.imag())
__ON_COMPLEX(/, complex<T>, complex<T>, std::__divide(a, b))
__ON_COMPLEX(/, complex<T>, T, a.real() / b, a.imag() / b)
__ON_COMPLEX(/, T, complex<T>, std::__divide(complex<T>(a), b))
template <class T> complex<T> operator-(const complex<T> &z) { return {-z.real(), -z.imag()}; }
template <class T> bool operator==(const complex<T> &a, const complex<T> &b) {
    return a.real() == b.real() && a.imag() == b.imag();
}
template <class T> bool operator!=(const complex<T> &a, const complex<T> &b) { return !(a == b); }

template <class T> T real(const complex<T> &z) { return z.real(); }
template <class T> T imag(const complex<T> &z) { return z.imag(); }
template <class T> T abs(const complex<T> &z) { return hypot(z.real(), z.imag()); }
template <class T> T arg(const complex<T> &z) { return atan2(z.imag(), z.real()); }
template <class T> T norm(const complex<T> &z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class T> complex<T> conj(const complex<T> &z) { return {z.real(), -z.imag()}; }
template <class T> complex<T> polar(const T &size, const T &angle = 0) {
    return {size * cos(angle), size * sin(angle)};
}
template <class T> complex<T> exp(const complex<T> &z) { return std::polar(exp(z.real()), z.imag()); }

template <class T> ostream &operator<<(ostream &out, const complex<T> &z) {
    ostringstream text;
    text.flags(out.flags());
    text.precision(out.precision());
    text << '(' << z.real() << ',' << z.imag() << ')';
    return out << text.str();
}

}
