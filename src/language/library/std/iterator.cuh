// <iterator>. The iterators of `vector`, `array` and `string` are plain pointers.

namespace std {

struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

#define __ITERATOR_TYPES(category, T) \
    typedef category iterator_category; \
    typedef remove_const_t<T> value_type; \
    typedef ptrdiff_t difference_type; \
    typedef T *pointer; \
    typedef T &reference;

template <class I> struct iterator_traits {
    typedef typename I::iterator_category iterator_category;
    typedef typename I::value_type value_type;
    typedef typename I::difference_type difference_type;
    typedef typename I::pointer pointer;
    typedef typename I::reference reference;
};
template <class T> struct iterator_traits<T *> { __ITERATOR_TYPES(random_access_iterator_tag, T) };

template <class Category, class T, class Distance = ptrdiff_t, class Pointer = T *, class Reference = T &>
struct iterator {
    typedef Category iterator_category;
    typedef T value_type;
    typedef Distance difference_type;
    typedef Pointer pointer;
    typedef Reference reference;
};

template <class I> using __value_of = typename iterator_traits<I>::value_type;
template <class I, class Tag>
constexpr bool __is_at_least = __is_base_of(Tag, typename iterator_traits<I>::iterator_category);
template <class I> constexpr bool __can_jump = __is_at_least<I, random_access_iterator_tag>;
// Tells `(first, last)` from `(count, value)`.
template <class I> using __if_iterator = decltype((void)*declval<I &>(), 0);

template <class I> constexpr ptrdiff_t distance(I first, I last) {
    if constexpr (__can_jump<I>) {
        return last - first;
    } else {
        ptrdiff_t count = 0;
        for (; first != last; ++first) count++;
        return count;
    }
}
template <class I> constexpr void advance(I &at, ptrdiff_t count) {
    if constexpr (__can_jump<I>) {
        at += count;
    } else {
        for (; count > 0; count--) ++at;
        if constexpr (__is_at_least<I, bidirectional_iterator_tag>)
            for (; count < 0; count++) --at;
    }
}
template <class I> constexpr I next(I at, ptrdiff_t count = 1) { return std::advance(at, count), at; }
template <class I> constexpr I prev(I at, ptrdiff_t count = 1) { return std::advance(at, -count), at; }

template <class C> constexpr auto begin(C &range) -> decltype(range.begin()) { return range.begin(); }
template <class C> constexpr auto end(C &range) -> decltype(range.end()) { return range.end(); }
template <class C> constexpr auto begin(const C &range) -> decltype(range.begin()) { return range.begin(); }
template <class C> constexpr auto end(const C &range) -> decltype(range.end()) { return range.end(); }
template <class C> constexpr auto size(const C &range) -> decltype(range.size()) { return range.size(); }
template <class C> constexpr auto empty(const C &range) -> decltype(range.empty()) { return range.empty(); }
template <class C> constexpr auto data(C &range) -> decltype(range.data()) { return range.data(); }
template <class T, size_t N> constexpr T *begin(T (&range)[N]) { return range; }
template <class T, size_t N> constexpr T *end(T (&range)[N]) { return range + N; }
template <class T, size_t N> constexpr size_t size(const T (&)[N]) { return N; }
template <class T, size_t N> constexpr T *data(T (&range)[N]) { return range; }
template <class C> constexpr auto cbegin(const C &range) { return std::begin(range); }
template <class C> constexpr auto cend(const C &range) { return std::end(range); }

template <class I> class reverse_iterator {
    I __after;

public:
    typedef typename iterator_traits<I>::iterator_category iterator_category;
    typedef typename iterator_traits<I>::value_type value_type;
    typedef typename iterator_traits<I>::pointer pointer;
    typedef typename iterator_traits<I>::reference reference;
    typedef ptrdiff_t difference_type;

    reverse_iterator() : __after() {}
    explicit reverse_iterator(I after) : __after(after) {}
    template <class J> reverse_iterator(const reverse_iterator<J> &other) : __after(other.base()) {}
    I base() const { return __after; }

    reference operator*() const {
        I at = __after;
        return *--at;
    }
    pointer operator->() const { return __builtin_addressof(**this); }
    reference operator[](ptrdiff_t index) const { return __after[-index - 1]; }
    reverse_iterator &operator++() { return --__after, *this; }
    reverse_iterator &operator--() { return ++__after, *this; }
    reverse_iterator operator++(int) { return reverse_iterator(__after--); }
    reverse_iterator operator--(int) { return reverse_iterator(__after++); }
    reverse_iterator &operator+=(ptrdiff_t count) { return __after -= count, *this; }
    reverse_iterator &operator-=(ptrdiff_t count) { return __after += count, *this; }
    reverse_iterator operator+(ptrdiff_t count) const { return reverse_iterator(__after - count); }
    reverse_iterator operator-(ptrdiff_t count) const { return reverse_iterator(__after + count); }

    template <class J> ptrdiff_t operator-(const reverse_iterator<J> &b) const { return b.base() - __after; }
    template <class J> bool operator==(const reverse_iterator<J> &b) const { return __after == b.base(); }
    template <class J> bool operator!=(const reverse_iterator<J> &b) const { return __after != b.base(); }
    template <class J> bool operator<(const reverse_iterator<J> &b) const { return __after > b.base(); }
    template <class J> bool operator>(const reverse_iterator<J> &b) const { return __after < b.base(); }
    template <class J> bool operator<=(const reverse_iterator<J> &b) const { return __after >= b.base(); }
    template <class J> bool operator>=(const reverse_iterator<J> &b) const { return __after <= b.base(); }
};
template <class I> reverse_iterator<I> make_reverse_iterator(I after) { return reverse_iterator<I>(after); }
template <class C> auto rbegin(C &range) { return std::make_reverse_iterator(std::end(range)); }
template <class C> auto rend(C &range) { return std::make_reverse_iterator(std::begin(range)); }

// What every container has, given `iterator`, `const_iterator`, `begin` and `end`.
#define __CONTAINER_MEMBERS(T) \
    typedef T value_type; \
    typedef T &reference; \
    typedef const T &const_reference; \
    typedef T *pointer; \
    typedef const T *const_pointer; \
    typedef size_t size_type; \
    typedef ptrdiff_t difference_type; \
    const_iterator cbegin() const { return begin(); } \
    const_iterator cend() const { return end(); }
#define __REVERSE_MEMBERS \
    typedef std::reverse_iterator<iterator> reverse_iterator; \
    typedef std::reverse_iterator<const_iterator> const_reverse_iterator; \
    reverse_iterator rbegin() { return reverse_iterator(end()); } \
    reverse_iterator rend() { return reverse_iterator(begin()); } \
    const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); } \
    const_reverse_iterator rend() const { return const_reverse_iterator(begin()); } \
    const_reverse_iterator crbegin() const { return rbegin(); } \
    const_reverse_iterator crend() const { return rend(); }
#define __COMPARE_ELEMENTS(Type) \
    bool operator==(const Type &other) const { \
        return size() == other.size() && std::equal(begin(), end(), other.begin()); \
    } \
    bool operator<(const Type &other) const { \
        return std::lexicographical_compare(begin(), end(), other.begin(), other.end()); \
    } \
    __OTHER_COMPARISONS(Type)

// For an iterator with a `__position`. The other operand's type is given in terms of `U`.
#define __ON_POSITIONS(symbol, ...) \
    template <class U> auto operator symbol(const __VA_ARGS__ &other) const { \
        return __position symbol other.__position; \
    }
#define __COMPARE_POSITIONS(...) \
    __ON_POSITIONS(-, __VA_ARGS__) __ON_POSITIONS(==, __VA_ARGS__) __ON_POSITIONS(!=, __VA_ARGS__) \
    __ON_POSITIONS(<, __VA_ARGS__) __ON_POSITIONS(>, __VA_ARGS__) \
    __ON_POSITIONS(<=, __VA_ARGS__) __ON_POSITIONS(>=, __VA_ARGS__)

template <class I> struct move_iterator : iterator_traits<I> {
    I __position;
    explicit move_iterator(I position) : __position(position) {}
    I base() const { return __position; }
    auto &&operator*() const { return std::move(*__position); }
    move_iterator &operator++() { return ++__position, *this; }
    move_iterator operator++(int) { return move_iterator(__position++); }
    move_iterator &operator+=(ptrdiff_t count) { return __position += count, *this; }
    move_iterator operator+(ptrdiff_t count) const { return move_iterator(__position + count); }
    __COMPARE_POSITIONS(move_iterator<U>)
};
template <class I> move_iterator<I> make_move_iterator(I at) { return move_iterator<I>(at); }

// An iterator that is only assigned to.
#define __OUTPUT_ITERATOR(Type) \
    typedef output_iterator_tag iterator_category; \
    typedef void value_type, difference_type, pointer, reference; \
    Type &operator*() { return *this; } \
    Type &operator++() { return *this; } \
    Type &operator++(int) { return *this; }

template <class C> class back_insert_iterator {
    typedef typename C::value_type __item;
    C *__items;

public:
    __OUTPUT_ITERATOR(back_insert_iterator)
    explicit back_insert_iterator(C &items) : __items(&items) {}
    back_insert_iterator &operator=(const __item &item) { return __items->push_back(item), *this; }
    back_insert_iterator &operator=(__item &&item) { return __items->push_back(std::move(item)), *this; }
};
template <class C> back_insert_iterator<C> back_inserter(C &items) { return back_insert_iterator<C>(items); }

template <class C> class insert_iterator {
    typedef typename C::value_type __item;
    C *__items;
    typename C::iterator __at;

public:
    __OUTPUT_ITERATOR(insert_iterator)
    insert_iterator(C &items, typename C::iterator at) : __items(&items), __at(at) {}
    insert_iterator &operator=(const __item &item) {
        __at = std::next(__items->insert(__at, item));
        return *this;
    }
    insert_iterator &operator=(__item &&item) {
        __at = std::next(__items->insert(__at, std::move(item)));
        return *this;
    }
};
template <class C> insert_iterator<C> inserter(C &items, typename C::iterator at) {
    return insert_iterator<C>(items, at);
}

}
