// `vector<bool>`. Each element takes a byte here, but as in libstdc++ it is reached through a stand-in, and
// has no address.

namespace std {

struct __bit {
    unsigned char *__byte;
    operator bool() const { return *__byte; }
    __bit &operator=(bool value) { return *__byte = value, *this; }
    __bit &operator=(const __bit &other) { return *this = (bool)other; }
    void flip() { *this = !*this; }
    friend void swap(__bit a, __bit b) { std::swap(*a.__byte, *b.__byte); }
};

// `Shown` is `__bit`, or `bool` where the elements are constant.
template <class Shown> struct __bit_iterator {
    typedef random_access_iterator_tag iterator_category;
    typedef bool value_type;
    typedef ptrdiff_t difference_type;
    typedef Shown reference;
    typedef void *pointer;
    unsigned char *__position = nullptr;

    __bit_iterator() {}
    explicit __bit_iterator(const unsigned char *position) : __position((unsigned char *)position) {}
    template <class U, __if<__is_same(U, __bit)> = 0>
    __bit_iterator(const __bit_iterator<U> &other) : __position(other.__position) {}

    Shown operator*() const { return __bit{__position}; }
    Shown operator[](ptrdiff_t index) const { return __bit{__position + index}; }
    __bit_iterator &operator++() { return ++__position, *this; }
    __bit_iterator &operator--() { return --__position, *this; }
    __bit_iterator operator++(int) { return __bit_iterator(__position++); }
    __bit_iterator operator--(int) { return __bit_iterator(__position--); }
    __bit_iterator &operator+=(ptrdiff_t count) { return __position += count, *this; }
    __bit_iterator &operator-=(ptrdiff_t count) { return __position -= count, *this; }
    __bit_iterator operator+(ptrdiff_t count) const { return __bit_iterator(__position + count); }
    __bit_iterator operator-(ptrdiff_t count) const { return __bit_iterator(__position - count); }
    __COMPARE_POSITIONS(__bit_iterator<U>)
};

template <class Allocator> class vector<bool, Allocator> {
    vector<unsigned char> __bytes;

public:
    typedef bool value_type, const_reference;
    typedef __bit reference;
    typedef size_t size_type;
    typedef __bit_iterator<__bit> iterator;
    typedef __bit_iterator<bool> const_iterator;
    iterator begin() { return iterator(__bytes.begin()); }
    iterator end() { return iterator(__bytes.end()); }
    const_iterator begin() const { return const_iterator(__bytes.begin()); }
    const_iterator end() const { return const_iterator(__bytes.end()); }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }
    __REVERSE_MEMBERS

    vector() noexcept {}
    explicit vector(size_t count, bool value = false) : __bytes(count, value) {}
    template <class I, __if_iterator<I> = 0> vector(I first, I last) {
        for (; first != last; ++first) push_back(*first);
    }
    vector(initializer_list<bool> items) : vector(items.begin(), items.end()) {}

    size_t size() const { return __bytes.size(); }
    bool empty() const { return __bytes.empty(); }
    __bit operator[](size_t index) { return {&__bytes[index]}; }
    bool operator[](size_t index) const { return __bytes[index]; }
    __bit at(size_t index) { return (*this)[__checked(index)]; }
    bool at(size_t index) const { return (*this)[__checked(index)]; }
    __bit front() { return (*this)[0]; }
    bool front() const { return (*this)[0]; }
    __bit back() { return (*this)[size() - 1]; }
    bool back() const { return (*this)[size() - 1]; }

    void assign(size_t count, bool value) { __bytes.assign(count, value); }
    void reserve(size_t count) { __bytes.reserve(count); }
    void resize(size_t count, bool value = false) { __bytes.resize(count, value); }
    void clear() { __bytes.clear(); }
    void swap(vector &other) noexcept { __bytes.swap(other.__bytes); }
    void push_back(bool value) { __bytes.push_back(value); }
    void emplace_back(bool value) { __bytes.push_back(value); }
    void pop_back() { __bytes.pop_back(); }
    iterator insert(const_iterator at, bool value) { return iterator(__bytes.insert(at.__position, value)); }
    iterator erase(const_iterator at) { return iterator(__bytes.erase(at.__position)); }

    __COMPARE_ELEMENTS(vector)

private:
    size_t __checked(size_t index) const {
        const char *format = "vector<bool>::_M_range_check: __n (which is %zu) "
                             ">= this->size() (which is %zu)";
        if (index >= size()) __throw_out_of_range(format, index, size());
        return index;
    }
};

}
