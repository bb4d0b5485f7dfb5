// <string_view>. A `string` searches and compares through one.

namespace std {

class string_view {
    const char *__data;
    size_t __size;

public:
    static constexpr size_t npos = -1;

    typedef const char *iterator, *const_iterator;
    constexpr const char *begin() const { return __data; }
    constexpr const char *end() const { return __data + __size; }
    __CONTAINER_MEMBERS(char)
    __REVERSE_MEMBERS

    constexpr string_view() : __data(nullptr), __size(0) {}
    constexpr string_view(const char *text, size_t count) : __data(text), __size(count) {}
    constexpr string_view(const char *text) : __data(text), __size(0) {
        while (text[__size]) __size++;
    }

    constexpr size_t size() const { return __size; }
    constexpr size_t length() const { return __size; }
    constexpr bool empty() const { return __size == 0; }
    constexpr const char *data() const { return __data; }
    constexpr const char &operator[](size_t index) const { return __data[index]; }
    constexpr const char &front() const { return __data[0]; }
    constexpr const char &back() const { return __data[__size - 1]; }

    void remove_prefix(size_t count) { __data += count, __size -= count; }
    void remove_suffix(size_t count) { __size -= count; }
    string_view substr(size_t from = 0, size_t count = npos) const {
        const char *format = "basic_string_view::substr: __pos (which is %zu) > __size (which is %zu)";
        if (from > __size) __throw_out_of_range(format, from, __size);
        return string_view(__data + from, count < __size - from ? count : __size - from);
    }

    size_t find(string_view part, size_t from = 0) const {
        for (; from <= __size && part.__size <= __size - from; from++)
            if (!memcmp(__data + from, part.__data, part.__size)) return from;
        return npos;
    }
    size_t rfind(string_view part, size_t from = npos) const {
        if (part.__size > __size) return npos;
        from = std::min(from, __size - part.__size);
        while (from != npos && memcmp(__data + from, part.__data, part.__size)) from--;
        return from;
    }
    size_t find_first_of(string_view set, size_t from = 0) const { return __first(set, from, true); }
    size_t find_first_not_of(string_view set, size_t from = 0) const { return __first(set, from, false); }
    size_t find_last_of(string_view set, size_t from = npos) const { return __last(set, from, true); }
    size_t find_last_not_of(string_view set, size_t from = npos) const { return __last(set, from, false); }

// Applies a macro to each search, and the position that it starts from.
#define __EACH_SEARCH(apply) \
    apply(find, 0) apply(find_first_of, 0) apply(find_first_not_of, 0) \
    apply(rfind, npos) apply(find_last_of, npos) apply(find_last_not_of, npos)
#define __OTHER_SEARCHES(name, start) \
    size_t name(char c, size_t from = start) const { return name(string_view(&c, 1), from); } \
    size_t name(const char *text, size_t from, size_t count) const { return name({text, count}, from); }
    __EACH_SEARCH(__OTHER_SEARCHES)

    int compare(string_view other) const {
        int order = memcmp(__data, other.__data, __size < other.__size ? __size : other.__size);
        return order ? order : (int)(__size - other.__size);
    }
#define __COMPARE_VIEWS(symbol) \
    friend bool operator symbol(string_view a, string_view b) { return a.compare(b) symbol 0; }
    __COMPARE_VIEWS(==) __COMPARE_VIEWS(!=) __COMPARE_VIEWS(<)
    __COMPARE_VIEWS(>) __COMPARE_VIEWS(<=) __COMPARE_VIEWS(>=)

private:
    size_t __first(string_view set, size_t from, bool is_member) const {
        for (; from < __size; from++)
            if (!memchr(set.__data, __data[from], set.__size) != is_member) return from;
        return npos;
    }
    size_t __last(string_view set, size_t from, bool is_member) const {
        if (from >= __size) from = __size - 1;
        while (from != npos && !memchr(set.__data, __data[from], set.__size) == is_member) from--;
        return from;
    }
};

template <> struct hash<string_view> {
    size_t operator()(string_view text) const { return __hash_bytes(text.data(), text.size()); }
};

}
