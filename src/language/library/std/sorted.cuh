// <algorithm>: what works on sorted ranges.

namespace std {

template <class I, class F = less<>> I is_sorted_until(I first, I last, F before = F()) {
    if (first == last) return last;
    for (I after = first; ++after != last; first = after)
        if (before(*after, *first)) return after;
    return last;
}
template <class I, class F = less<>> bool is_sorted(I first, I last, F before = F()) {
    return std::is_sorted_until(first, last, before) == last;
}

template <class I, class F> I partition_point(I first, I last, F test) {
    for (ptrdiff_t count = std::distance(first, last); count > 0;) {
        ptrdiff_t half = count / 2;
        I middle = std::next(first, half);
        if (test(*middle)) {
            first = ++middle;
            count -= half + 1;
        } else {
            count = half;
        }
    }
    return first;
}
template <class I, class T, class F = less<>> I lower_bound(I first, I last, const T &value, F before = F()) {
    return std::partition_point(first, last, [&](auto &&item) { return before(item, value); });
}
template <class I, class T, class F = less<>> I upper_bound(I first, I last, const T &value, F before = F()) {
    return std::partition_point(first, last, [&](auto &&item) { return !before(value, item); });
}
template <class I, class T, class F = less<>>
pair<I, I> equal_range(I first, I last, const T &value, F before = F()) {
    return {std::lower_bound(first, last, value, before), std::upper_bound(first, last, value, before)};
}
template <class I, class T, class F = less<>>
bool binary_search(I first, I last, const T &value, F before = F()) {
    first = std::lower_bound(first, last, value, before);
    return first != last && !before(value, *first);
}

template <class I, class J, class O, class F = less<>>
O merge(I a, I a_last, J b, J b_last, O to, F before = F()) {
    for (; a != a_last && b != b_last; ++to) {
        if (before(*b, *a)) *to = *b++;
        else *to = *a++;
    }
    return std::copy(b, b_last, std::copy(a, a_last, to));
}

// Keeps the elements that are only in the first range, in both, or only in the second.
template <bool OnlyFirst, bool Both, bool OnlySecond, class I, class J, class O, class F>
O __combine_sets(I a, I a_last, J b, J b_last, O to, F &before) {
    while (a != a_last && b != b_last) {
        if (before(*a, *b)) {
            if constexpr (OnlyFirst) *to++ = *a;
            ++a;
        } else if (before(*b, *a)) {
            if constexpr (OnlySecond) *to++ = *b;
            ++b;
        } else {
            if constexpr (Both) *to++ = *a;
            ++a;
            ++b;
        }
    }
    if constexpr (OnlyFirst) to = std::copy(a, a_last, to);
    if constexpr (OnlySecond) to = std::copy(b, b_last, to);
    return to;
}
#define __SET_OPERATION(name, ...) \
    template <class I, class J, class O, class F = less<>> \
    O name(I a, I a_last, J b, J b_last, O to, F before = F()) { \
        return std::__combine_sets<__VA_ARGS__>(a, a_last, b, b_last, to, before); \
    }
__SET_OPERATION(set_union, true, true, true)
__SET_OPERATION(set_intersection, false, true, false)
__SET_OPERATION(set_difference, true, false, false)
__SET_OPERATION(set_symmetric_difference, true, false, true)

template <class I, class J, class F = less<>> bool includes(I a, I a_last, J b, J b_last, F before = F()) {
    for (; b != b_last; ++a) {
        if (a == a_last || before(*b, *a)) return false;
        if (!before(*a, *b)) ++b;
    }
    return true;
}

}
