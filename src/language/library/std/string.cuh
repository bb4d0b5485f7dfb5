// <string>

namespace std {

class [[memloupe::container]] string {
    // Until it has storage, the text is this literal. A zero always follows the last character.
    char *__data = (char *)"";
    size_t __size = 0;
    size_t __capacity = 0;
    // libstdc++'s string is this large.
    size_t __padding = 0;

public:
    static constexpr size_t npos = -1;

    typedef char *iterator;
    typedef const char *const_iterator;
    char *begin() { return __data; }
    char *end() { return __data + __size; }
    const char *begin() const { return __data; }
    const char *end() const { return __data + __size; }
    __CONTAINER_MEMBERS(char)
    __REVERSE_MEMBERS

    string() noexcept {}
    string(const char *text) {
        if (!text) throw logic_error("basic_string: construction from null is not valid");
        append(text, strlen(text));
    }
    string(const char *text, size_t count) { append(text, count); }
    string(size_t count, char c) { append(count, c); }
    string(const string &other) { append(other); }
    string(const string &other, size_t from, size_t count = npos) {
        append(other.__part(from, count, "basic_string::basic_string"));
    }
    explicit string(string_view text) { append(text); }
    string(string &&other) noexcept { swap(other); }
    string(initializer_list<char> letters) { append(letters.begin(), letters.size()); }
    template <class I, __if_iterator<I> = 0> string(I first, I last) {
        if constexpr (__copies_as_bytes<I, char *>) append(first, last - first);
        else for (; first != last; ++first) push_back(*first);
    }
    ~string() {
        if (__capacity) __delete_storage(__data);
    }

    string &operator=(const string &other) { return assign(other); }
    string &operator=(string &&other) noexcept {
        swap(other);
        other.clear();
        return *this;
    }
    string &operator=(const char *text) { return assign(text); }
    string &operator=(string_view text) { return assign(text); }
    string &operator=(char c) { return assign(1, c); }
    string &operator=(initializer_list<char> letters) { return assign(letters.begin(), letters.size()); }
    string &assign(string_view text) { return __splice(0, __size, text); }
    string &assign(const char *text, size_t count) { return assign(string_view(text, count)); }
    string &assign(const string &other, size_t from, size_t count = npos) {
        return assign(other.__part(from, count, "basic_string::assign"));
    }
    string &assign(size_t count, char c) { return replace(0, __size, count, c); }
    template <class I, __if_iterator<I> = 0>
    string &assign(I first, I last) { return assign(string(first, last)); }

    size_t size() const { return __size; }
    size_t length() const { return __size; }
    size_t max_size() const { return PTRDIFF_MAX / 2; }
    size_t capacity() const { return __capacity ? __capacity : 15; }
    bool empty() const { return __size == 0; }
    const char *c_str() const { return __data; }
    const char *data() const { return __data; }
    operator string_view() const { return __view(); }
    char *data() { return __data; }
    char &operator[](size_t index) { return __within(__data, index, __size + 1); }
    const char &operator[](size_t index) const { return __within(__data, index, __size + 1); }
    char &front() { return (*this)[0]; }
    const char &front() const { return (*this)[0]; }
    char &back() { return (*this)[__size - 1]; }
    const char &back() const { return (*this)[__size - 1]; }
    const char &at(size_t index) const {
        const char *format = "basic_string::at: __n (which is %zu) >= this->size() (which is %zu)";
        if (index >= __size) __throw_out_of_range(format, index, __size);
        return __data[index];
    }
    char &at(size_t index) { return const_cast<char &>(std::as_const(*this).at(index)); }

    // Size

    void reserve(size_t wanted) {
        if (wanted <= __capacity) return;
        if (wanted > max_size()) throw length_error("basic_string::_M_create");
        size_t room = wanted <= 15 ? 15 : std::max(wanted, 2 * capacity());
        __move_to(room);
    }
    void shrink_to_fit() {
        if (capacity() > std::max<size_t>(__size, 15)) __move_to(std::max<size_t>(__size, 15));
    }
    void resize(size_t size, char c = 0) {
        if (size > __size) append(size - __size, c);
        else __end_at(size);
    }
    void clear() { __end_at(0); }
    void swap(string &other) noexcept {
        std::swap(__data, other.__data);
        std::swap(__size, other.__size);
        std::swap(__capacity, other.__capacity);
    }

    // Adding and removing. Those that take iterators are templates, so that `0` is always a position.

    void push_back(char c) {
        if (__size == __capacity) reserve(__size + 1);
        __data[__size++] = c;
        __data[__size] = 0;
    }
    void pop_back() { __end_at(&back() - __data); }
    string &operator+=(char c) { return push_back(c), *this; }
    string &operator+=(const char *text) { return append(text, strlen(text)); }
    string &operator+=(const string &text) { return append(text); }
    string &operator+=(string_view text) { return append(text); }
    string &operator+=(initializer_list<char> letters) { return append(letters); }
    string &append(initializer_list<char> letters) { return append(letters.begin(), letters.size()); }
    string &append(string_view text) { return __splice(__size, 0, text); }
    string &append(const char *text, size_t count) { return append(string_view(text, count)); }
    string &append(const string &other, size_t from, size_t count = npos) {
        return append(other.__part(from, count, "basic_string::append"));
    }
    string &append(size_t count, char c) { return replace(__size, 0, count, c); }
    template <class I, __if_iterator<I> = 0>
    string &append(I first, I last) { return append(string(first, last)); }

    string &insert(size_t at, string_view text) { return replace(at, 0, text); }
    string &insert(size_t at, const char *text, size_t count) { return replace(at, 0, text, count); }
    string &insert(size_t at, const string &other, size_t from, size_t count = npos) {
        return insert(at, other.__part(from, count, "basic_string::insert"));
    }
    string &insert(size_t at, size_t count, char c) {
        __part(at, 0, "basic_string::insert");
        return replace(at, 0, count, c);
    }
    template <class C> char *insert(C *at, char c) { return insert(at, 1, c); }
    template <class C> char *insert(C *at, size_t count, char c) {
        size_t index = at - __data;
        return replace(index, 0, count, c).__data + index;
    }
    template <class C, class I, __if_iterator<I> = 0> char *insert(C *at, I first, I last) {
        size_t index = at - __data;
        return replace(index, 0, string(first, last)).__data + index;
    }

    string &erase(size_t from = 0, size_t count = npos) {
        return __splice(from, __part(from, count, "basic_string::erase").size(), "");
    }
    template <class C> char *erase(C *at) { return erase(at, at + 1); }
    template <class C> char *erase(C *first, const char *last) {
        erase(first - __data, last - first);
        return (char *)first;
    }

    string &replace(size_t from, size_t count, string_view text) {
        return __splice(from, __part(from, count, "basic_string::replace").size(), text);
    }
    string &replace(size_t from, size_t count, const char *text, size_t size) {
        return replace(from, count, string_view(text, size));
    }
    string &replace(size_t from, size_t count, size_t copies, char c) {
        __resize_gap(from, __part(from, count, "basic_string::replace").size(), copies);
        __repeat_bytes(__data + from, &c, 1, copies);
        return *this;
    }
    template <class C> string &replace(C *first, const char *last, string_view text) {
        return replace(first - __data, last - first, text);
    }

    // Parts

    string substr(size_t from = 0, size_t count = npos) const {
        string_view part = __part(from, count, "basic_string::substr");
        return string(part.data(), part.size());
    }
    size_t copy(char *to, size_t count, size_t from = 0) const {
        string_view part = __part(from, count, "basic_string::copy");
        return std::copy_n(part.data(), part.size(), to) - to;
    }

    // Searching

#define __SEARCH_AS_VIEW(name, start) \
    size_t name(string_view part, size_t from = start) const { return __view().name(part, from); } \
    __OTHER_SEARCHES(name, start)
    __EACH_SEARCH(__SEARCH_AS_VIEW)

    // Comparing and joining

    int compare(string_view other) const { return __view().compare(other); }
    int compare(size_t from, size_t count, string_view other) const {
        return __part(from, count, "basic_string::compare").compare(other);
    }
    int compare(size_t from, size_t count, const char *text, size_t size) const {
        return compare(from, count, string_view(text, size));
    }
    int compare(size_t from, size_t count, const string &other, size_t start, size_t size = npos) const {
        return compare(from, count, other.__part(start, size, "basic_string::compare"));
    }
#define __COMPARE_STRINGS(symbol) \
    friend bool operator symbol(const string &a, const string &b) { return a.compare(b) symbol 0; } \
    friend bool operator symbol(const string &a, const char *b) { return a.compare(b) symbol 0; } \
    friend bool operator symbol(const char *a, const string &b) { return 0 symbol b.compare(a); }
    __COMPARE_STRINGS(==) __COMPARE_STRINGS(!=) __COMPARE_STRINGS(<)
    __COMPARE_STRINGS(>) __COMPARE_STRINGS(<=) __COMPARE_STRINGS(>=)

    friend string operator+(string a, const string &b) { return std::move(a.append(b)); }
    friend string operator+(string a, const char *b) { return std::move(a.append(b)); }
    friend string operator+(const char *a, const string &b) { return string(a) + b; }
    // Only a `char`: `text + 1` is an error.
    template <class C, __if<__is_same(C, char)> = 0>
    friend string operator+(string a, C c) { return std::move(a += c); }
    template <class C, __if<__is_same(C, char)> = 0>
    friend string operator+(C c, const string &b) { return string(1, c) + b; }

private:
    string_view __view() const { return string_view(__data, __size); }
    string_view __part(size_t from, size_t count, const char *caller) const {
        if (from > __size) {
            string format = string(caller) + ": __pos (which is %zu) > this->size() (which is %zu)";
            __throw_out_of_range(format.c_str(), from, __size);
        }
        return string_view(__data + from, count < __size - from ? count : __size - from);
    }

    void __move_to(size_t capacity) {
        char *data = (char *)__new_storage(capacity + 1, 1);
        if (__capacity) {
            __copy_bytes(data, __data, __size);
            __delete_storage(__data);
        }
        __data = data;
        __capacity = capacity;
    }
    void __end_at(size_t size) {
        __size = size;
        if (__capacity) __data[size] = 0;
    }
    // Makes the `count` characters at `from` into room for `wanted`.
    void __resize_gap(size_t from, size_t count, size_t wanted) {
        if (wanted > max_size()) throw length_error("basic_string::_M_create");
        size_t size = __size - count + wanted;
        if (size > __capacity) reserve(size);
        if (from + count < __size)
            __copy_bytes(__data + from + wanted, __data + from + count, __size - from - count);
        __end_at(size);
    }
    string &__splice(size_t from, size_t count, string_view text) {
        bool is_own_text = text.size() > 0 && (size_t)text.data() - (size_t)__data < __size;
        if (is_own_text) return __splice(from, count, string(text.data(), text.size()));
        __resize_gap(from, count, text.size());
        if (text.size() > 0) __copy_bytes(__data + from, text.data(), text.size());
        return *this;
    }
};

void swap(string &a, string &b) noexcept { a.swap(b); }

template <> struct hash<string> {
    size_t operator()(const string &text) const { return __hash_bytes(text.data(), text.size()); }
};

// Numbers to text and back

template <class T> string __formatted(const char *format, T value) {
    char text[320];
    snprintf(text, sizeof text, format, value);
    return text;
}
string to_string(int value) { return __formatted<long>("%ld", value); }
string to_string(long value) { return __formatted<long>("%ld", value); }
string to_string(long long value) { return __formatted<long>("%ld", value); }
string to_string(unsigned value) { return __formatted<size_t>("%lu", value); }
string to_string(unsigned long value) { return __formatted<size_t>("%lu", value); }
string to_string(unsigned long long value) { return __formatted<size_t>("%lu", value); }
string to_string(float value) { return __formatted<double>("%f", value); }
string to_string(double value) { return __formatted<double>("%f", value); }

template <class T, class Parse, class... Base>
T __number_in(const string &text, size_t *length, const char *caller, Parse parse, Base... base) {
    int earlier_error = std::exchange(errno, 0);
    char *end;
    auto value = parse(text.c_str(), &end, base...);
    bool is_too_large = errno == ERANGE || (__is_same(T, int) && value != (T)value);
    if (errno == 0) errno = earlier_error;
    if (end == text.c_str()) throw invalid_argument(caller);
    if (is_too_large) throw out_of_range(caller);
    if (length) *length = end - text.c_str();
    return value;
}
#define __INTEGER_FROM_STRING(T, name, parse) \
    T name(const string &text, size_t *length = nullptr, int base = 10) { \
        return __number_in<T>(text, length, #name, parse, base); \
    }
__INTEGER_FROM_STRING(int, stoi, strtol)
__INTEGER_FROM_STRING(long, stol, strtol)
__INTEGER_FROM_STRING(long long, stoll, strtol)
__INTEGER_FROM_STRING(unsigned long, stoul, strtoul)
__INTEGER_FROM_STRING(unsigned long long, stoull, strtoul)
float stof(const string &text, size_t *length = nullptr) {
    return __number_in<float>(text, length, "stof", strtof);
}
double stod(const string &text, size_t *length = nullptr) {
    return __number_in<double>(text, length, "stod", strtod);
}

}
