// <array>

namespace std {

template <class T, size_t N> struct array {
    T __items[N > 0 ? N : 1];

    typedef T *iterator;
    typedef const T *const_iterator;
    constexpr T *begin() { return __items; }
    constexpr T *end() { return __items + N; }
    constexpr const T *begin() const { return __items; }
    constexpr const T *end() const { return __items + N; }
    __CONTAINER_MEMBERS(T)
    __REVERSE_MEMBERS

    constexpr size_t size() const { return N; }
    constexpr size_t max_size() const { return N; }
    constexpr bool empty() const { return N == 0; }
    constexpr T *data() { return __items; }
    constexpr const T *data() const { return __items; }
    constexpr T &operator[](size_t index) { return __items[index]; }
    constexpr const T &operator[](size_t index) const { return __items[index]; }
    constexpr T &front() { return __items[0]; }
    constexpr const T &front() const { return __items[0]; }
    constexpr T &back() { return __items[N - 1]; }
    constexpr const T &back() const { return __items[N - 1]; }
    const T &at(size_t index) const {
        if (index >= N) __throw_out_of_range("array::at: __n (which is %zu) >= _Nm (which is %zu)", index, N);
        return __items[index];
    }
    T &at(size_t index) { return const_cast<T &>(std::as_const(*this).at(index)); }

    void fill(const T &value) { std::fill_n(begin(), N, value); }
    void swap(array &other) { std::swap_ranges(begin(), end(), other.begin()); }
    __COMPARE_ELEMENTS(array)
};

template <class T, size_t N> void swap(array<T, N> &a, array<T, N> &b) { a.swap(b); }

template <class T, size_t N> struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <size_t I, class T, size_t N> struct tuple_element<I, array<T, N>> { typedef T type; };
template <size_t I, class T, size_t N> constexpr T &get(array<T, N> &items) { return items[I]; }
template <size_t I, class T, size_t N> constexpr const T &get(const array<T, N> &items) { return items[I]; }
template <size_t I, class T, size_t N> constexpr T &&get(array<T, N> &&items) { return std::move(items[I]); }

}
