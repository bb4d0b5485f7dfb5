// <istream>

namespace std {

class istream : public ios_base {
    streamsize __last_count = 0;

public:
    explicit istream(streambuf *buffer) : ios_base(buffer) {}
    explicit istream(__state *shared) { __now = shared; }
    // The standard input.
    explicit istream(FILE *file) {
        __own.own_buffer.__file = fileno(file);
        __own.own_buffer.__may_read = true;
    }

    // Characters as they are

    streamsize gcount() const { return __last_count; }
    int peek() { return __start_raw() ? __look() : EOF; }
    int get() {
        int c = __start_raw() ? __now->buffer->sbumpc() : EOF;
        if (c != EOF) __last_count = 1;
        else if (good()) setstate(eofbit | failbit);
        return c;
    }
    istream &get(char &place) {
        int c = get();
        if (c != EOF) place = c;
        return *this;
    }
    istream &get(char *line, streamsize room, char delimiter = '\n') {
        if (__take_line(line, room, delimiter) && __last_count == 0) setstate(failbit);
        return *this;
    }
    istream &getline(char *line, streamsize room, char delimiter = '\n') {
        if (!__take_line(line, room, delimiter)) return *this;
        bool is_ended = !eof() && __look() == (unsigned char)delimiter;
        if (is_ended) {
            __now->buffer->sbumpc();
            __last_count++;
        }
        if (__last_count == 0 || (!is_ended && !eof())) setstate(failbit);
        return *this;
    }
    istream &read(char *to, streamsize count) {
        if (!__start_raw()) return *this;
        __last_count = __now->buffer->sgetn(to, count);
        if (__last_count != count) setstate(eofbit | failbit);
        return *this;
    }
    istream &ignore(streamsize count = 1, int delimiter = EOF) {
        if (!__start_raw()) return *this;
        while (__last_count < count && __look() != EOF) {
            __last_count++;
            if (__now->buffer->sbumpc() == delimiter) break;
        }
        return *this;
    }
    istream &unget() {
        clear(rdstate() & ~eofbit);
        if (__start_raw() && __now->buffer->sungetc() == EOF) setstate(badbit);
        return *this;
    }
    istream &putback(char c) {
        if (unget() && peek() != (unsigned char)c)
            __unsupported("`putback` of another character than the last one read");
        return *this;
    }
    streampos tellg() { return __start(false) ? __now->buffer->__seek(0, SEEK_CUR, true) : -1; }
    istream &seekg(streamoff offset, seekdir whence = beg) {
        clear(rdstate() & ~eofbit);
        if (__start(false) && __now->buffer->__seek(offset, whence, true) < 0) setstate(failbit);
        return *this;
    }

    // Values

    istream &operator>>(short &place) { return __take_integer(place); }
    istream &operator>>(int &place) { return __take_integer(place); }
    istream &operator>>(long &place) { return __take_integer(place); }
    istream &operator>>(long long &place) { return __take_integer(place); }
    istream &operator>>(unsigned short &place) { return __take_integer(place); }
    istream &operator>>(unsigned &place) { return __take_integer(place); }
    istream &operator>>(unsigned long &place) { return __take_integer(place); }
    istream &operator>>(unsigned long long &place) { return __take_integer(place); }
    istream &operator>>(float &place) { return __take_real(place); }
    istream &operator>>(double &place) { return __take_real(place); }
    istream &operator>>(bool &place) {
        if (!__start(flags() & skipws)) return *this;
        if (flags() & boolalpha) {
            const char *word = __look() == 't' ? "true" : "false";
            place = *word == 't';
            for (; *word && __look() == *word; word++) __now->buffer->sbumpc();
            if (*word) place = false;
            if (*word) setstate(failbit);
            return *this;
        }
        long number = 0;
        *this >> number;
        place = number;
        if (number != 0 && number != 1) setstate(failbit);
        return *this;
    }
    istream &operator>>(istream &(*manipulator)(istream &)) { return manipulator(*this); }
    istream &operator>>(ios_base &(*manipulator)(ios_base &)) { return manipulator(*this), *this; }

    // Whether there is anything to read. If not, the stream has failed.
    bool __start(bool skips_spaces) {
        if (good() && skips_spaces) __skip_spaces();
        if (good()) return true;
        setstate(failbit);
        return false;
    }
    void __skip_spaces() {
        while (isspace(__look())) __now->buffer->sbumpc();
    }
    // The next character. Meeting the end sets `eofbit`.
    int __look() {
        int c = __now->buffer->sgetc();
        if (c == EOF) setstate(eofbit);
        return c;
    }

protected:
    istream() {}

private:
    bool __start_raw() {
        __last_count = 0;
        return __start(false);
    }
    bool __take_line(char *line, streamsize room, char delimiter) {
        bool has_started = __start_raw();
        while (has_started && __look() != EOF && __look() != (unsigned char)delimiter) {
            if (__last_count + 1 >= room) break;
            line[__last_count++] = __now->buffer->sbumpc();
        }
        if (room > 0) line[__last_count] = 0;
        return has_started;
    }

    // The characters of a number, gathered for the C library to parse.
    struct __numeral {
        char text[512];
        int length = 0;
    };
    void __gather(__numeral &numeral) {
        if (numeral.length == sizeof numeral.text - 1)
            __unsupported("reading a number of more than 500 digits");
        numeral.text[numeral.length++] = __now->buffer->sbumpc();
    }
    bool __gather_one_of(__numeral &numeral, char a, char b) {
        int c = __now->buffer->sgetc();
        if (c == a || c == b) __gather(numeral);
        return c == a || c == b;
    }
    bool __gather_digits(__numeral &numeral, int base) {
        int before = numeral.length;
        while (__digit_value(__look()) < base) __gather(numeral);
        return numeral.length > before;
    }

    // What is no number reads as 0, and one that is too large as the nearest that fits. Both fail.
    template <class T> istream &__take_integer(T &place) {
        if (!__start(flags() & skipws)) return *this;
        int chosen = flags() & basefield;
        int base = chosen == hex ? 16 : chosen == oct ? 8 : 10;
        __numeral numeral;
        __gather_one_of(numeral, '+', '-');
        if ((chosen == hex || chosen == 0) && __gather_one_of(numeral, '0', '0'))
            base = __gather_one_of(numeral, 'x', 'X') || chosen == hex ? 16 : 8;
        __gather_digits(numeral, base);
        numeral.text[numeral.length] = 0;

        char *rest;
        __parsed_integer number = __parse_integer(numeral.text, &rest, base);
        bool is_below_zero = number.is_negative && is_signed_v<T>;
        bool is_number = numeral.length > 0 && !*rest;
        bool fits = !number.is_too_large && number.size <= (size_t)numeric_limits<T>::max() + is_below_zero;
        if (!is_number) place = 0;
        else if (!fits) place = is_below_zero ? numeric_limits<T>::min() : numeric_limits<T>::max();
        else place = number.is_negative ? -number.size : number.size;
        if (!is_number || !fits) setstate(failbit);
        return *this;
    }
    template <class T> istream &__take_real(T &place) {
        if (!__start(flags() & skipws)) return *this;
        __numeral numeral;
        __gather_one_of(numeral, '+', '-');
        bool has_digits = __gather_digits(numeral, 10);
        if (__gather_one_of(numeral, '.', '.')) has_digits |= __gather_digits(numeral, 10);
        if (has_digits && __gather_one_of(numeral, 'e', 'E')) {
            __gather_one_of(numeral, '+', '-');
            __gather_digits(numeral, 10);
        }
        numeral.text[numeral.length] = 0;

        char *rest;
        T number = sizeof(T) == 4 ? strtof(numeral.text, &rest) : strtod(numeral.text, &rest);
        bool is_number = has_digits && !*rest;
        place = !is_number ? 0 : isinf(number) ? copysign(numeric_limits<T>::max(), number) : number;
        if (!is_number || isinf(number)) setstate(failbit);
        return *this;
    }
};

istream &operator>>(istream &in, char &place) {
    if (in.__start(in.flags() & ios_base::skipws)) in.get(place);
    return in;
}
istream &operator>>(istream &in, signed char &place) { return in >> (char &)place; }
istream &operator>>(istream &in, unsigned char &place) { return in >> (char &)place; }
istream &operator>>(istream &in, __setting setting) { return setting.apply(in), in; }
istream &operator>>(istream &in, string &word) {
    if (!in.__start(in.flags() & ios_base::skipws)) return in;
    size_t most = in.width() > 0 ? in.width(0) : string::npos;
    word.clear();
    while (word.size() < most && in.__look() != EOF && !isspace(in.__look())) word += in.rdbuf()->sbumpc();
    if (word.empty()) in.setstate(ios_base::failbit);
    return in;
}
istream &operator>>(istream &in, char *place) {
    if (in.width() > 1) in.width(in.width() - 1);
    string word;
    if (in >> word) strcpy(place, word.c_str());
    return in;
}
// A stream that is a temporary.
template <class T> istream &operator>>(istream &&in, T &&place) { return in >> place; }

istream &ws(istream &in) {
    if (in.__start(false)) in.__skip_spaces();
    return in;
}
istream &getline(istream &in, string &line, char delimiter = '\n') {
    if (!in.__start(false)) return in;
    line.clear();
    int c;
    while ((c = in.rdbuf()->sbumpc()) != EOF && c != (unsigned char)delimiter) line += c;
    if (c == EOF) in.setstate(line.empty() ? ios_base::eofbit | ios_base::failbit : ios_base::eofbit);
    return in;
}
istream &getline(istream &&in, string &line, char delimiter = '\n') { return getline(in, line, delimiter); }

istream cin(stdin);

template <class T> class istream_iterator {
    // Null at the end.
    istream *__in = nullptr;
    T __value = T();

public:
    __ITERATOR_TYPES(input_iterator_tag, const T)
    istream_iterator() {}
    istream_iterator(istream &in) : __in(&in) { ++*this; }
    const T &operator*() const { return __value; }
    const T *operator->() const { return &__value; }
    istream_iterator &operator++() {
        if (__in && !(*__in >> __value)) __in = nullptr;
        return *this;
    }
    istream_iterator operator++(int) {
        istream_iterator old = *this;
        return ++*this, old;
    }
    bool operator==(const istream_iterator &other) const { return __in == other.__in; }
    bool operator!=(const istream_iterator &other) const { return __in != other.__in; }
};

template <class C> class istreambuf_iterator {
    streambuf *__source;
    bool __has_ended() const { return !__source || __source->sgetc() == EOF; }

public:
    __ITERATOR_TYPES(input_iterator_tag, const C)
    istreambuf_iterator() : __source(nullptr) {}
    istreambuf_iterator(streambuf *source) : __source(source) {}
    istreambuf_iterator(istream &in) : __source(in.rdbuf()) {}
    C operator*() const { return __source->sgetc(); }
    istreambuf_iterator &operator++() { return __source->sbumpc(), *this; }
    bool operator==(const istreambuf_iterator &other) const { return __has_ended() == other.__has_ended(); }
    bool operator!=(const istreambuf_iterator &other) const { return __has_ended() != other.__has_ended(); }
};

}
