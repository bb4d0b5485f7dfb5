// <functional>: `bind`.

namespace std {

template <size_t Number> struct __placeholder {};
namespace placeholders {
constexpr __placeholder<0> _1 = {};
constexpr __placeholder<1> _2 = {};
constexpr __placeholder<2> _3 = {};
constexpr __placeholder<3> _4 = {};
}

template <class F, class... Bound> class __bound_call;

// What a bound argument stands for, among those given to the call.
template <class T, class Given> T &__filled_in(T &bound, Given &) { return bound; }
template <class T, class Given> T &__filled_in(reference_wrapper<T> &bound, Given &) { return bound; }
template <size_t Number, class Given> decltype(auto) __filled_in(__placeholder<Number> &, Given &given) {
    return std::get<Number>(std::move(given));
}
template <class F, class... Bound, class Given> void __filled_in(__bound_call<F, Bound...> &, Given &) {
    static_assert(sizeof(F) == 0, "a `bind` inside another is not supported");
}

template <class F, class... Bound> class __bound_call {
    mutable F __function;
    mutable tuple<Bound...> __bound;

    template <class Given, size_t... I> decltype(auto) __call(Given given, index_sequence<I...>) const {
        return __function(std::__filled_in(std::get<I>(__bound), given)...);
    }

public:
    template <class G, class... A>
    __bound_call(int, G &&function, A &&...bound)
        : __function(std::forward<G>(function)), __bound(std::forward<A>(bound)...) {}
    template <class... A> decltype(auto) operator()(A &&...given) const {
        return __call(tuple<A &&...>(std::forward<A>(given)...), index_sequence_for<Bound...>());
    }
};

template <class F, class... A> __bound_call<decay_t<F>, decay_t<A>...> bind(F &&function, A &&...bound) {
    return {0, std::forward<F>(function), std::forward<A>(bound)...};
}

}
