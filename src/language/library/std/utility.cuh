// <utility>, but for `move`, `forward` and `declval`, which core.cuh has.

namespace std {

// The members `!=`, `>`, `<=` and `>=` of a class that has `==` and `<`.
#define __OTHER_COMPARISONS(Type) \
    constexpr bool operator!=(const Type &other) const { return !(*this == other); } \
    constexpr bool operator>(const Type &other) const { return other < *this; } \
    constexpr bool operator<=(const Type &other) const { return !(other < *this); } \
    constexpr bool operator>=(const Type &other) const { return !(*this < other); }

enum class byte : unsigned char {};
template <class T> constexpr T to_integer(byte value) { return T(value); }

template <class T> constexpr T *addressof(T &value) { return __builtin_addressof(value); }
template <class T> constexpr const T &as_const(T &value) { return value; }

template <class T> void swap(T &a, T &b) noexcept {
    T held = std::move(a);
    a = std::move(b);
    b = std::move(held);
}
template <class T, size_t N> void swap(T (&a)[N], T (&b)[N]) noexcept {
    for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}
template <class T, class U = T> T exchange(T &place, U &&value) {
    T old = std::move(place);
    place = std::forward<U>(value);
    return old;
}

template <class T>
constexpr conditional_t<!__moves_safely<T> && is_copy_constructible_v<T>, const T &, T &&>
move_if_noexcept(T &value) { return std::move(value); }

template <class T, T... Values> struct integer_sequence {
    static constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <class T, size_t Left, T... Values>
struct __count_up : __count_up<T, Left - 1, Left - 1, Values...> {};
template <class T, T... Values> struct __count_up<T, 0, Values...> {
    typedef integer_sequence<T, Values...> type;
};
template <class T, T N> using make_integer_sequence = typename __count_up<T, N>::type;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

template <class T> struct tuple_size<const T> : tuple_size<T> {};
template <size_t I, class T> struct tuple_element<I, const T> {
    typedef const typename tuple_element<I, T>::type type;
};
template <class T> constexpr size_t tuple_size_v = tuple_size<T>::value;
template <size_t I, class T> using tuple_element_t = typename tuple_element<I, T>::type;

// Asks for a pair whose `second` is built in place.
struct __build_second {};

template <class A, class B> struct pair {
    typedef A first_type;
    typedef B second_type;
    A first;
    B second;

    template <class X, class Y> using __if_fits = __if<__is_constructible(A, X) && __is_constructible(B, Y)>;

    constexpr pair() : first(), second() {}
    constexpr pair(const A &a, const B &b) : first(a), second(b) {}
    template <class X = A, class Y = B, __if_fits<X, Y> = 0>
    constexpr pair(X &&a, Y &&b) : first(std::forward<X>(a)), second(std::forward<Y>(b)) {}
    template <class X, class Y, __if_fits<const X &, const Y &> = 0>
    constexpr pair(const pair<X, Y> &other) : first(other.first), second(other.second) {}
    template <class X, class Y, __if_fits<X, Y> = 0>
    constexpr pair(pair<X, Y> &&other)
        : first(std::forward<X>(other.first)), second(std::forward<Y>(other.second)) {}
    template <class X, class... Y>
    pair(__build_second, X &&a, Y &&...b) : first(std::forward<X>(a)), second(std::forward<Y>(b)...) {}

    void swap(pair &other) {
        using std::swap;
        swap(first, other.first);
        swap(second, other.second);
    }
};

// The type that `make_pair` and `make_tuple` keep an argument as.
template <class T> struct __unwrap { typedef T type; };
template <class T> using __kept_as = typename __unwrap<decay_t<T>>::type;

template <class A, class B> constexpr pair<__kept_as<A>, __kept_as<B>> make_pair(A &&a, B &&b) {
    return pair<__kept_as<A>, __kept_as<B>>(std::forward<A>(a), std::forward<B>(b));
}
template <class A, class B> void swap(pair<A, B> &a, pair<A, B> &b) { a.swap(b); }

// Templates outside the class, so that a program's own comparison of pairs wins.
#define __COMPARE_PAIRS(symbol, ...) \
    template <class A, class B> \
    constexpr bool operator symbol(const pair<A, B> &a, const pair<A, B> &b) { return __VA_ARGS__; }
__COMPARE_PAIRS(==, a.first == b.first && a.second == b.second)
__COMPARE_PAIRS(<, a.first < b.first || (!(b.first < a.first) && a.second < b.second))
__COMPARE_PAIRS(!=, !(a == b))
__COMPARE_PAIRS(>, b < a)
__COMPARE_PAIRS(<=, !(b < a))
__COMPARE_PAIRS(>=, !(a < b))

template <class A, class B> struct tuple_size<pair<A, B>> : integral_constant<size_t, 2> {};
template <size_t I, class A, class B> struct tuple_element<I, pair<A, B>> : conditional<I == 0, A, B> {};

template <size_t I, class Pair> constexpr auto &__side(Pair &both) {
    static_assert(I < 2, "a pair has two elements");
    if constexpr (I == 0) return both.first;
    else return both.second;
}
template <size_t I, class A, class B> constexpr auto &get(pair<A, B> &both) { return std::__side<I>(both); }
template <size_t I, class A, class B>
constexpr auto &get(const pair<A, B> &both) { return std::__side<I>(both); }
template <size_t I, class A, class B> constexpr conditional_t<I == 0, A, B> &&get(pair<A, B> &&both) {
    return static_cast<conditional_t<I == 0, A, B> &&>(std::__side<I>(both));
}

}
