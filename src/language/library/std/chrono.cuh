// <ratio> and <chrono>. The clocks read `__timer`, so what is computed from them prints as "(not measured)".

namespace std {

template <long N, long D = 1> struct ratio {
    static constexpr long num = (D < 0 ? -N : N) / std::gcd(N, D);
    static constexpr long den = (D < 0 ? -D : D) / std::gcd(N, D);
    typedef ratio<num, den> type;
};
typedef ratio<1, 1000000000> nano;
typedef ratio<1, 1000000> micro;
typedef ratio<1, 1000> milli;
typedef ratio<1, 100> centi;
typedef ratio<1, 10> deci;
typedef ratio<1000> kilo;
typedef ratio<1000000> mega;
typedef ratio<1000000000> giga;

template <class A, class B> struct __quotient {
    static constexpr long above = std::gcd(A::num, B::num);
    static constexpr long below = std::gcd(A::den, B::den);
    typedef ratio<A::num / above * (B::den / below), A::den / below * (B::num / above)> type;
};
template <class A, class B> using ratio_divide = typename __quotient<A, B>::type;
template <class A, class B> using ratio_multiply = ratio_divide<A, ratio<B::den, B::num>>;

namespace chrono {

template <class Count, class Period = ratio<1>> class duration;

template <class To, class Count, class Period>
constexpr To duration_cast(const duration<Count, Period> &from) {
    typedef ratio_divide<Period, typename To::period> factor;
    typedef decltype(Count() + typename To::rep() + 0L) Wide;
    return To(static_cast<typename To::rep>((Wide)from.count() * (Wide)factor::num / (Wide)factor::den));
}

template <class Count, class Period> class duration {
    Count __count;

    // A conversion is implicit only where it loses nothing.
    template <class T> static constexpr bool __holds = is_floating_point_v<Count> || !is_floating_point_v<T>;

public:
    typedef Count rep;
    typedef typename Period::type period;

    duration() = default;
    template <class T, __if<is_arithmetic_v<T> && __holds<T>> = 0>
    constexpr explicit duration(T count) : __count(count) {}
    template <class T, class P,
              __if<__holds<T> && (is_floating_point_v<Count> || ratio_divide<P, Period>::den == 1)> = 0>
    constexpr duration(const duration<T, P> &other)
        : __count(chrono::duration_cast<duration>(other).count()) {}

    constexpr Count count() const { return __count; }
    static constexpr duration zero() { return duration(Count(0)); }
    static constexpr duration min() { return duration(numeric_limits<Count>::lowest()); }
    static constexpr duration max() { return duration(numeric_limits<Count>::max()); }
    constexpr duration operator-() const { return duration(-__count); }
    duration &operator+=(const duration &more) { return __count += more.__count, *this; }
    duration &operator-=(const duration &less) { return __count -= less.__count, *this; }
    duration &operator*=(Count factor) { return __count *= factor, *this; }
    duration &operator/=(Count divisor) { return __count /= divisor, *this; }
};

typedef duration<long, nano> nanoseconds;
typedef duration<long, micro> microseconds;
typedef duration<long, milli> milliseconds;
typedef duration<long> seconds;
typedef duration<long, ratio<60>> minutes;
typedef duration<long, ratio<3600>> hours;

// Two durations meet in the longest unit that measures both.
template <class P, class Q> struct __common_unit {
    typedef ratio<std::gcd(P::num, Q::num), std::lcm(P::den, Q::den)> type;
};
#define __ON_DURATIONS(symbol, make) \
    template <class A, class P, class B, class Q> \
    constexpr auto operator symbol(const duration<A, P> &a, const duration<B, Q> &b) { \
        typedef duration<common_type_t<A, B>, typename __common_unit<P, Q>::type> Both; \
        return make(Both(a).count() symbol Both(b).count()); \
    }
__ON_DURATIONS(+, Both) __ON_DURATIONS(-, Both) __ON_DURATIONS(%, Both) __ON_DURATIONS(/, +)
__ON_DURATIONS(==, bool) __ON_DURATIONS(!=, bool) __ON_DURATIONS(<, bool)
__ON_DURATIONS(>, bool) __ON_DURATIONS(<=, bool) __ON_DURATIONS(>=, bool)

template <class A, class P, class B, __if<is_arithmetic_v<B>> = 0>
constexpr auto operator*(const duration<A, P> &time, B factor) {
    return duration<common_type_t<A, B>, P>(time.count() * factor);
}
template <class A, class P, class B, __if<is_arithmetic_v<B>> = 0>
constexpr auto operator*(B factor, const duration<A, P> &time) { return time * factor; }
template <class A, class P, class B, __if<is_arithmetic_v<B>> = 0>
constexpr auto operator/(const duration<A, P> &time, B divisor) {
    return duration<common_type_t<A, B>, P>(time.count() / divisor);
}

template <class Clock, class Duration = typename Clock::duration> class time_point {
    Duration __since;

public:
    typedef Clock clock;
    typedef Duration duration;

    constexpr time_point() : __since(0) {}
    constexpr explicit time_point(const Duration &since) : __since(since) {}
    template <class D, __if<__converts<D, Duration>> = 0>
    constexpr time_point(const time_point<Clock, D> &other) : __since(other.time_since_epoch()) {}

    constexpr Duration time_since_epoch() const { return __since; }
    time_point &operator+=(const Duration &more) { return __since += more, *this; }
    time_point &operator-=(const Duration &less) { return __since -= less, *this; }
    template <class T, class P> constexpr auto operator+(const chrono::duration<T, P> &more) const {
        return time_point<Clock, decltype(__since + more)>(__since + more);
    }
    template <class T, class P>
    constexpr auto operator-(const chrono::duration<T, P> &less) const { return *this + -less; }
#define __ON_TIME_POINTS(symbol) \
    template <class D> constexpr auto operator symbol(const time_point<Clock, D> &other) const { \
        return __since symbol other.time_since_epoch(); \
    }
    __ON_TIME_POINTS(-) __ON_TIME_POINTS(==) __ON_TIME_POINTS(!=) __ON_TIME_POINTS(<)
    __ON_TIME_POINTS(>) __ON_TIME_POINTS(<=) __ON_TIME_POINTS(>=)
};

template <class To, class Clock, class From>
constexpr time_point<Clock, To> time_point_cast(const time_point<Clock, From> &from) {
    return time_point<Clock, To>(chrono::duration_cast<To>(from.time_since_epoch()));
}

#define __CLOCK(name, steady) \
    struct name { \
        typedef long rep; \
        typedef nano period; \
        typedef nanoseconds duration; \
        typedef chrono::time_point<name, nanoseconds> time_point; \
        static constexpr bool is_steady = steady; \
        static time_point now() { return time_point(nanoseconds(__timer())); } \
    };
__CLOCK(system_clock, false)
__CLOCK(steady_clock, true)
typedef system_clock high_resolution_clock;

}

// Programs open these by habit. A literal such as `5ms` is refused where it stands.
namespace literals {}
namespace chrono_literals {}
namespace string_literals {}

}
