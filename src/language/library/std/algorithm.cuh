// <algorithm>: what looks through a range or changes it in one pass.

namespace std {

// Least and greatest

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T, class F>
constexpr const T &min(const T &a, const T &b, F before) { return before(b, a) ? b : a; }
template <class T, class F>
constexpr const T &max(const T &a, const T &b, F before) { return before(a, b) ? b : a; }
template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high) {
    return value < low ? low : high < value ? high : value;
}
template <class T> constexpr pair<const T &, const T &> minmax(const T &a, const T &b) {
    return b < a ? pair<const T &, const T &>(b, a) : pair<const T &, const T &>(a, b);
}

template <class I, class F = less<>> constexpr I min_element(I first, I last, F before = F()) {
    I best = first;
    if (first == last) return best;
    while (++first != last)
        if (before(*first, *best)) best = first;
    return best;
}
template <class I, class F = less<>> constexpr I max_element(I first, I last, F before = F()) {
    I best = first;
    if (first == last) return best;
    while (++first != last)
        if (before(*best, *first)) best = first;
    return best;
}
// The first of the least, and the last of the greatest.
template <class I, class F = less<>> pair<I, I> minmax_element(I first, I last, F before = F()) {
    pair<I, I> found(first, first);
    for (; first != last; ++first) {
        if (before(*first, *found.first)) found.first = first;
        if (!before(*first, *found.second)) found.second = first;
    }
    return found;
}
template <class T, class F = less<>> constexpr T min(initializer_list<T> all, F before = F()) {
    return *std::min_element(all.begin(), all.end(), before);
}
template <class T, class F = less<>> constexpr T max(initializer_list<T> all, F before = F()) {
    return *std::max_element(all.begin(), all.end(), before);
}

// Searching

template <class I, class T> I find(I first, I last, const T &value) {
    while (first != last && !(*first == value)) ++first;
    return first;
}
template <class I, class F> I find_if(I first, I last, F test) {
    while (first != last && !test(*first)) ++first;
    return first;
}
template <class I, class F> I find_if_not(I first, I last, F test) {
    while (first != last && test(*first)) ++first;
    return first;
}
template <class I, class F>
bool all_of(I first, I last, F test) { return std::find_if_not(first, last, test) == last; }
template <class I, class F>
bool any_of(I first, I last, F test) { return std::find_if(first, last, test) != last; }
template <class I, class F>
bool none_of(I first, I last, F test) { return std::find_if(first, last, test) == last; }

template <class I, class T> ptrdiff_t count(I first, I last, const T &value) {
    ptrdiff_t found = 0;
    for (; first != last; ++first)
        if (*first == value) found++;
    return found;
}
template <class I, class F> ptrdiff_t count_if(I first, I last, F test) {
    ptrdiff_t found = 0;
    for (; first != last; ++first)
        if (test(*first)) found++;
    return found;
}
template <class I, class F = equal_to<>> I adjacent_find(I first, I last, F same = F()) {
    if (first == last) return last;
    for (I after = first; ++after != last; first = after)
        if (same(*first, *after)) return first;
    return last;
}

// Comparing two ranges

template <class I, class J, class F = equal_to<>, __if<!__is_same(F, J)> = 0>
pair<I, J> mismatch(I first, I last, J other, F same = F()) {
    for (; first != last && same(*first, *other); ++first) ++other;
    return pair<I, J>(first, other);
}
template <class I, class J, class F = equal_to<>, __if<!__is_same(F, J)> = 0>
bool equal(I first, I last, J other, F same = F()) {
    for (; first != last; ++first, (void)++other)
        if (!same(*first, *other)) return false;
    return true;
}
template <class I, class J, class F = equal_to<>>
bool equal(I first, I last, J other, J other_last, F same = F()) {
    bool is_as_long = std::distance(first, last) == std::distance(other, other_last);
    return is_as_long && std::equal(first, last, other, same);
}
template <class I, class J, class F = less<>>
bool lexicographical_compare(I first, I last, J other, J other_last, F before = F()) {
    for (; first != last && other != other_last; ++first, (void)++other) {
        if (before(*first, *other)) return true;
        if (before(*other, *first)) return false;
    }
    return other != other_last;
}
template <class I, class J> I search(I first, I last, J part, J part_last) {
    for (ptrdiff_t spare = std::distance(first, last) - std::distance(part, part_last); spare >= 0; spare--) {
        if (std::equal(part, part_last, first)) return first;
        if (spare > 0) ++first;
    }
    return last;
}

// Copying and filling

// Whether elements can go from `I` to `O` as bytes, all at once.
template <class I, class O> constexpr bool __copies_as_bytes = false;
template <class T, class U>
constexpr bool __copies_as_bytes<T *, U *> =
    __is_same(const T, const U) && !is_const_v<U> && __is_trivially_copyable(U);

template <class T> T *__copy_items(const T *first, const T *last, T *to) {
    if (first != last) __copy_bytes(to, first, (last - first) * sizeof(T));
    return to + (last - first);
}
template <class I, class O> O copy(I first, I last, O to) {
    if constexpr (__copies_as_bytes<I, O>) return std::__copy_items(first, last, to);
    for (; first != last; ++first, (void)++to) *to = *first;
    return to;
}
template <class I, class O> O move(I first, I last, O to) {
    if constexpr (__copies_as_bytes<I, O>) return std::__copy_items(first, last, to);
    for (; first != last; ++first, (void)++to) *to = std::move(*first);
    return to;
}
template <class I, class O> O copy_backward(I first, I last, O end) {
    while (first != last) *--end = *--last;
    return end;
}
template <class I, class O> O move_backward(I first, I last, O end) {
    if constexpr (__copies_as_bytes<I, O>) {
        std::__copy_items(first, last, end - (last - first));
        return end - (last - first);
    }
    while (first != last) *--end = std::move(*--last);
    return end;
}
template <class I, class O> O copy_n(I first, ptrdiff_t count, O to) {
    if constexpr (__copies_as_bytes<I, O>) return count > 0 ? std::copy(first, first + count, to) : to;
    for (; count > 0; ++to) {
        *to = *first;
        if (--count > 0) ++first;
    }
    return to;
}
template <class I, class O, class F> O copy_if(I first, I last, O to, F test) {
    for (; first != last; ++first)
        if (test(*first)) *to++ = *first;
    return to;
}
template <class I, class O, class F> O remove_copy_if(I first, I last, O to, F test) {
    return std::copy_if(first, last, to, [&test](auto &&item) { return !test(item); });
}

template <class O, class T> O fill_n(O to, ptrdiff_t count, const T &value) {
    if constexpr (__copies_as_bytes<O, O> && is_scalar_v<T>) {
        if (count <= 0) return to;
        *to = value;
        __repeat_bytes(to + 1, to, sizeof *to, count - 1);
        return to + count;
    }
    for (; count > 0; count--, ++to) *to = value;
    return to;
}
template <class O, class T> void fill(O first, O last, const T &value) {
    if constexpr (is_pointer_v<O>) std::fill_n(first, last - first, value);
    else for (; first != last; ++first) *first = value;
}
template <class O, class F> void generate(O first, O last, F make) {
    for (; first != last; ++first) *first = make();
}
template <class O, class F> O generate_n(O to, ptrdiff_t count, F make) {
    for (; count > 0; count--, ++to) *to = make();
    return to;
}

// Changing

template <class I, class F> F for_each(I first, I last, F visit) {
    for (; first != last; ++first) visit(*first);
    return visit;
}
template <class I, class F> I for_each_n(I first, ptrdiff_t count, F visit) {
    for (; count > 0; count--, ++first) visit(*first);
    return first;
}
template <class I, class O, class F> O transform(I first, I last, O to, F make) {
    for (; first != last; ++first, (void)++to) *to = make(*first);
    return to;
}
template <class I, class J, class O, class F> O transform(I first, I last, J other, O to, F make) {
    for (; first != last; ++first, (void)++other, (void)++to) *to = make(*first, *other);
    return to;
}
template <class I, class T> void replace(I first, I last, const T &old, const T &value) {
    for (; first != last; ++first)
        if (*first == old) *first = value;
}
template <class I, class F, class T> void replace_if(I first, I last, F test, const T &value) {
    for (; first != last; ++first)
        if (test(*first)) *first = value;
}
template <class I, class F> I remove_if(I first, I last, F test) {
    I kept = std::find_if(first, last, test);
    if (kept == last) return last;
    for (first = kept; ++first != last;)
        if (!test(*first)) *kept++ = std::move(*first);
    return kept;
}
template <class I, class T> I remove(I first, I last, const T &value) {
    return std::remove_if(first, last, [&value](const auto &item) { return item == value; });
}
template <class I, class F = equal_to<>> I unique(I first, I last, F same = F()) {
    I kept = std::adjacent_find(first, last, same);
    if (kept == last) return last;
    for (first = std::next(kept); ++first != last;)
        if (!same(*kept, *first)) *++kept = std::move(*first);
    return ++kept;
}

// Reordering

template <class I, class J> void iter_swap(I a, J b) { swap(*a, *b); }
template <class I, class J> J swap_ranges(I first, I last, J other) {
    for (; first != last; ++first, (void)++other) std::iter_swap(first, other);
    return other;
}
template <class I> void reverse(I first, I last) {
    for (; first != last && first != --last; ++first) std::iter_swap(first, last);
}
template <class I, class O> O reverse_copy(I first, I last, O to) {
    while (first != last) *to++ = *--last;
    return to;
}
template <class I> I rotate(I first, I middle, I last) {
    if (first == middle) return last;
    if (middle == last) return first;
    std::reverse(first, middle);
    std::reverse(middle, last);
    std::reverse(first, last);
    return std::next(first, std::distance(middle, last));
}
// Swaps the first element that is out of place with the last, and so on inwards.
template <class I, class F> I partition(I first, I last, F test) {
    for (;; ++first) {
        while (first != last && test(*first)) ++first;
        if (first == last) return first;
        do {
            if (first == --last) return first;
        } while (!test(*last));
        std::iter_swap(first, last);
    }
}
template <class I, class F> I stable_partition(I first, I last, F test) {
    ptrdiff_t count = std::distance(first, last);
    if (count < 2) return count == 1 && test(*first) ? last : first;
    I middle = std::next(first, count / 2);
    I left = std::stable_partition(first, middle, test);
    I right = std::stable_partition(middle, last, test);
    return std::rotate(left, middle, right);
}
template <class I, class F = less<>> bool next_permutation(I first, I last, F before = F()) {
    if (first == last) return false;
    I tail = std::prev(last);
    while (tail != first && !before(*std::prev(tail), *tail)) --tail;
    if (tail != first) {
        I pivot = std::prev(tail);
        I larger = std::prev(last);
        while (!before(*pivot, *larger)) --larger;
        std::iter_swap(pivot, larger);
    }
    std::reverse(tail, last);
    return tail != first;
}
template <class I> bool prev_permutation(I first, I last) {
    return std::next_permutation(first, last, [](auto &&a, auto &&b) { return b < a; });
}

}
