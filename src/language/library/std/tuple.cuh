// <tuple>. As in libstdc++, the last element lies first, is built first and is destroyed last.

namespace std {

template <class... T> struct tuple {
    constexpr bool operator==(const tuple &) const { return true; }
    constexpr bool operator<(const tuple &) const { return false; }
    void __assign(const tuple &) {}
};

template <class Head, class... Tail> struct tuple<Head, Tail...> : private tuple<Tail...> {
    typedef tuple<Tail...> __rest;
    Head __head;
    constexpr __rest &__tail() { return *this; }
    constexpr const __rest &__tail() const { return *this; }

    template <class... U> using __if_as_long = __if<sizeof...(U) == sizeof...(Tail)>;

    constexpr tuple() : __rest(), __head() {}
    constexpr tuple(const Head &head, const Tail &...tail) : __rest(tail...), __head(head) {}
    template <class H, class... U, __if_as_long<U...> = 0,
              __if<!__is_same(__bare<H>, tuple) && __is_constructible(Head, H)> = 0>
    constexpr tuple(H &&head, U &&...tail)
        : __rest(std::forward<U>(tail)...), __head(std::forward<H>(head)) {}

    tuple(const tuple &) = default;
    tuple(tuple &&) = default;
    template <class H, class... U, __if_as_long<U...> = 0>
    constexpr tuple(const tuple<H, U...> &other) : __rest(other.__tail()), __head(other.__head) {}
    template <class H, class... U, __if_as_long<U...> = 0>
    constexpr tuple(tuple<H, U...> &&other)
        : __rest(std::move(other.__tail())), __head(std::forward<H>(other.__head)) {}
    template <class A, class B>
    constexpr tuple(const pair<A, B> &both) : __rest(both.second), __head(both.first) {}

    // An element may be a reference, so each is assigned by hand.
    template <class... U> void __assign(const tuple<U...> &other) {
        __head = other.__head;
        __tail().__assign(other.__tail());
    }
    template <class H, class... U> void __assign(tuple<H, U...> &&other) {
        __head = std::forward<H>(other.__head);
        __tail().__assign(std::move(other.__tail()));
    }
    tuple &operator=(const tuple &other) { return __assign(other), *this; }
    tuple &operator=(tuple &&other) { return __assign(std::move(other)), *this; }
    template <class... U> tuple &operator=(const tuple<U...> &other) { return __assign(other), *this; }
    template <class... U> tuple &operator=(tuple<U...> &&other) { return __assign(std::move(other)), *this; }
    template <class A, class B> tuple &operator=(const pair<A, B> &both) {
        return *this = tuple<const A &, const B &>(both.first, both.second);
    }
    template <class A, class B> tuple &operator=(pair<A, B> &&both) {
        __head = std::forward<A>(both.first);
        __tail().__head = std::forward<B>(both.second);
        return *this;
    }

    template <class... U> constexpr bool operator==(const tuple<U...> &other) const {
        return __head == other.__head && __tail() == other.__tail();
    }
    template <class... U> constexpr bool operator<(const tuple<U...> &other) const {
        return __head < other.__head || (!(other.__head < __head) && __tail() < other.__tail());
    }
    template <class... U> constexpr bool operator!=(const tuple<U...> &b) const { return !(*this == b); }
    template <class... U> constexpr bool operator>(const tuple<U...> &b) const { return b < *this; }
    template <class... U> constexpr bool operator<=(const tuple<U...> &b) const { return !(b < *this); }
    template <class... U> constexpr bool operator>=(const tuple<U...> &b) const { return !(*this < b); }
};

template <class... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class Head, class... Tail>
struct tuple_element<I, tuple<Head, Tail...>> : tuple_element<I - 1, tuple<Tail...>> {};
template <class Head, class... Tail> struct tuple_element<0, tuple<Head, Tail...>> { typedef Head type; };

template <size_t I, class Tuple> constexpr auto &__element(Tuple &all) {
    if constexpr (I == 0) return all.__head;
    else return std::__element<I - 1>(all.__tail());
}
template <size_t I, class... T> constexpr auto &get(tuple<T...> &all) { return std::__element<I>(all); }
template <size_t I, class... T> constexpr auto &get(const tuple<T...> &all) { return std::__element<I>(all); }
template <size_t I, class... T> constexpr tuple_element_t<I, tuple<T...>> &&get(tuple<T...> &&all) {
    return static_cast<tuple_element_t<I, tuple<T...>> &&>(std::__element<I>(all));
}

template <class Wanted, class... T> constexpr size_t __index_of() {
    static_assert((__is_same(Wanted, T) + ... + 0) == 1, "the tuple must have this type exactly once");
    const bool is_wanted[] = {__is_same(Wanted, T)...};
    size_t index = 0;
    while (!is_wanted[index]) index++;
    return index;
}
template <class Wanted, class... T> constexpr Wanted &get(tuple<T...> &all) {
    return std::__element<__index_of<Wanted, T...>()>(all);
}
template <class Wanted, class... T> constexpr const Wanted &get(const tuple<T...> &all) {
    return std::__element<__index_of<Wanted, T...>()>(all);
}

template <class... T> constexpr tuple<__kept_as<T>...> make_tuple(T &&...values) {
    return tuple<__kept_as<T>...>(std::forward<T>(values)...);
}
template <class... T> constexpr tuple<T &...> tie(T &...places) { return tuple<T &...>(places...); }

struct __ignored {
    template <class T> constexpr const __ignored &operator=(const T &) const { return *this; }
};
constexpr __ignored ignore = {};

template <class F, class Tuple, size_t... I>
constexpr decltype(auto) __apply(F &function, Tuple &&all, index_sequence<I...>) {
    return function(get<I>(std::forward<Tuple>(all))...);
}
template <class F, class Tuple> constexpr decltype(auto) apply(F &&function, Tuple &&all) {
    make_index_sequence<tuple_size_v<__bare<Tuple>>> indices;
    return std::__apply(function, std::forward<Tuple>(all), indices);
}

}
