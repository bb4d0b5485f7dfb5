// <numeric>

namespace std {

template <class O, class T> void iota(O first, O last, T value) {
    for (; first != last; ++first, ++value) *first = value;
}

template <class I, class T> T accumulate(I first, I last, T sum) {
    for (; first != last; ++first) sum = sum + *first;
    return sum;
}
template <class I, class T, class F> T accumulate(I first, I last, T sum, F add) {
    for (; first != last; ++first) sum = add(sum, *first);
    return sum;
}
// Adds four at a time where it can, and so rounds as libstdc++ does.
template <class I, class T, class F = plus<>> T reduce(I first, I last, T sum, F add = F()) {
    if constexpr (__can_jump<I>) {
        for (; last - first >= 4; first += 4) {
            T left = add(first[0], first[1]);
            T right = add(first[2], first[3]);
            T both = add(left, right);
            sum = add(sum, both);
        }
    }
    return std::accumulate(first, last, sum, add);
}
template <class I> __value_of<I> reduce(I first, I last) { return std::reduce(first, last, __value_of<I>()); }

template <class I, class J, class T, class Add = plus<>, class Multiply = multiplies<>>
T inner_product(I first, I last, J other, T sum, Add add = Add(), Multiply multiply = Multiply()) {
    for (; first != last; ++first, (void)++other) sum = add(sum, multiply(*first, *other));
    return sum;
}

// `term` gives the term with a number. The sum is grouped as in `reduce`.
template <class T, class Add, class Term> T __reduce_terms(ptrdiff_t count, T sum, Add &add, Term term) {
    ptrdiff_t i = 0;
    for (; count - i >= 4; i += 4) {
        T left = add(term(i), term(i + 1));
        T right = add(term(i + 2), term(i + 3));
        T both = add(left, right);
        sum = add(sum, both);
    }
    for (; i < count; i++) sum = add(sum, term(i));
    return sum;
}
template <class I, class T, class Add, class F> T transform_reduce(I first, I last, T sum, Add add, F make) {
    return std::__reduce_terms(last - first, sum, add, [&](ptrdiff_t i) { return make(first[i]); });
}
template <class I, class J, class T, class Add, class F>
T transform_reduce(I first, I last, J other, T sum, Add add, F make) {
    return std::__reduce_terms(last - first, sum, add, [&](ptrdiff_t i) { return make(first[i], other[i]); });
}
template <class I, class J, class T> T transform_reduce(I first, I last, J other, T sum) {
    return std::transform_reduce(first, last, other, sum, plus<>(), multiplies<>());
}

template <class I, class O, class F, class T> O inclusive_scan(I first, I last, O to, F add, T sum) {
    for (; first != last; ++first, (void)++to) *to = sum = add(sum, *first);
    return to;
}
template <class I, class O, class F = plus<>> O inclusive_scan(I first, I last, O to, F add = F()) {
    if (first == last) return to;
    __value_of<I> sum = *first;
    *to = sum;
    return std::inclusive_scan(++first, last, ++to, add, sum);
}
template <class I, class O, class F = plus<>> O partial_sum(I first, I last, O to, F add = F()) {
    return std::inclusive_scan(first, last, to, add);
}
template <class I, class O, class T, class F = plus<>>
O exclusive_scan(I first, I last, O to, T sum, F add = F()) {
    for (; first != last; ++first, (void)++to) {
        T before = sum;
        sum = add(sum, *first);
        *to = before;
    }
    return to;
}
template <class I, class O, class F = minus<>>
O adjacent_difference(I first, I last, O to, F subtract = F()) {
    if (first == last) return to;
    __value_of<I> previous = *first;
    *to = previous;
    while (++first != last) {
        __value_of<I> value = *first;
        *++to = subtract(value, previous);
        previous = std::move(value);
    }
    return ++to;
}

template <class A, class B> constexpr common_type_t<A, B> gcd(A a, B b) {
    common_type_t<A, B> larger = a < 0 ? -a : a;
    common_type_t<A, B> smaller = b < 0 ? -b : b;
    return smaller == 0 ? larger : std::gcd(smaller, larger % smaller);
}
template <class A, class B> constexpr common_type_t<A, B> lcm(A a, B b) {
    return a == 0 || b == 0 ? 0 : (a < 0 ? -a : a) / std::gcd(a, b) * (b < 0 ? -b : b);
}

}
