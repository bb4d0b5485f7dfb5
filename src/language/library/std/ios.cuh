// <ios>: a stream's state and format, and the manipulators that change them.
//
// There is no virtual inheritance, so a stream that both reads and writes has two `ios_base` parts.
// Each reaches the state through a pointer, and both point at the same one.

namespace std {

class ostream;

// A set of flags whose operators keep its type.
#define __FLAG_OPERATORS(T) \
    constexpr T operator|(T a, T b) { return T((int)a | (int)b); } \
    constexpr T operator&(T a, T b) { return T((int)a & (int)b); } \
    constexpr T operator~(T a) { return T(~(int)a); } \
    T &operator|=(T &a, T b) { return a = a | b; } \
    T &operator&=(T &a, T b) { return a = a & b; }
enum __open_mode : int {};
__FLAG_OPERATORS(__open_mode)

class ios_base {
public:
    typedef int fmtflags, iostate;
    typedef __open_mode openmode;
    enum : int {
        boolalpha = 1, dec = 2, fixed = 4, hex = 8, internal = 16, left = 32, oct = 64, right = 128,
        scientific = 256, showbase = 512, showpoint = 1024, showpos = 2048, skipws = 4096, unitbuf = 8192,
        uppercase = 16384,
        adjustfield = left | right | internal, basefield = dec | oct | hex, floatfield = fixed | scientific
    };
    enum : int { goodbit = 0, badbit = 1, eofbit = 2, failbit = 4 };
    enum seekdir { beg = SEEK_SET, cur = SEEK_CUR, end = SEEK_END };
    static constexpr openmode app = openmode(1), ate = openmode(2), binary = openmode(4);
    static constexpr openmode in = openmode(8), out = openmode(16), trunc = openmode(32);
    __WORDED_ERROR(failure, runtime_error)

    struct __format {
        fmtflags flags = skipws | dec;
        streamsize precision = 6;
        streamsize width = 0;
        char fill = ' ';
        iostate throws_on = goodbit;
    };
    struct __state : __format {
        iostate status = goodbit;
        streambuf own_buffer;
        streambuf *buffer = &own_buffer;
    };
    __state __own;
    __state *__now = &__own;

    ios_base() {}
    explicit ios_base(streambuf *buffer) { rdbuf(buffer); }
    ios_base(const ios_base &) = delete;
    ios_base &operator=(const ios_base &) = delete;

    iostate rdstate() const { return __now->status; }
    bool good() const { return __now->status == goodbit; }
    bool eof() const { return __now->status & eofbit; }
    bool fail() const { return __now->status & (failbit | badbit); }
    bool bad() const { return __now->status & badbit; }
    bool operator!() const { return fail(); }
    explicit operator bool() const { return !fail(); }
    void clear(iostate status = goodbit) {
        __now->status = __now->buffer ? status : status | badbit;
        if (__now->status & __now->throws_on) throw failure("basic_ios::clear: iostream error");
    }
    void setstate(iostate more) { clear(__now->status | more); }
    iostate exceptions() const { return __now->throws_on; }
    void exceptions(iostate which) {
        __now->throws_on = which;
        clear(rdstate());
    }

    fmtflags flags() const { return __now->flags; }
    fmtflags flags(fmtflags all) { return setf(all, -1); }
    fmtflags setf(fmtflags more) { return setf(more, more); }
    fmtflags setf(fmtflags chosen, fmtflags field) {
        fmtflags old = __now->flags;
        __now->flags = (old & ~field) | (chosen & field);
        return old;
    }
    void unsetf(fmtflags field) { __now->flags &= ~field; }
    streamsize precision() const { return __now->precision; }
    streamsize precision(streamsize digits) { return std::exchange(__now->precision, digits); }
    streamsize width() const { return __now->width; }
    streamsize width(streamsize columns) { return std::exchange(__now->width, columns); }
    char fill() const { return __now->fill; }
    char fill(char c) { return std::exchange(__now->fill, c); }
    ios_base &copyfmt(const ios_base &other) {
        static_cast<__format &>(*__now) = *other.__now;
        return *this;
    }

    streambuf *rdbuf() const { return __now->buffer; }
    streambuf *rdbuf(streambuf *buffer) {
        streambuf *old = std::exchange(__now->buffer, buffer);
        clear();
        return old;
    }
    // Nothing is buffered, so these change nothing.
    static bool sync_with_stdio(bool = true) { return true; }
    void tie(ostream *) {}

    // For moving a stream.
    void __take(ios_base &other) {
        copyfmt(other);
        __now->status = other.__now->status;
        streambuf taken;
        taken.swap(other.__now->own_buffer);
        __now->own_buffer.swap(taken);
    }
};
typedef ios_base ios;

#define __CHOICE(name, field) \
    ios_base &name(ios_base &stream) { return stream.setf(ios_base::name, ios_base::field), stream; }
__CHOICE(dec, basefield) __CHOICE(hex, basefield) __CHOICE(oct, basefield)
__CHOICE(left, adjustfield) __CHOICE(right, adjustfield) __CHOICE(internal, adjustfield)
__CHOICE(fixed, floatfield) __CHOICE(scientific, floatfield)
ios_base &hexfloat(ios_base &stream) { return stream.setf(ios_base::floatfield), stream; }
ios_base &defaultfloat(ios_base &stream) { return stream.unsetf(ios_base::floatfield), stream; }

#define __SWITCH(name) \
    __CHOICE(name, name) \
    ios_base &no##name(ios_base &stream) { return stream.unsetf(ios_base::name), stream; }
__SWITCH(boolalpha) __SWITCH(showbase) __SWITCH(showpoint) __SWITCH(showpos)
__SWITCH(skipws) __SWITCH(unitbuf) __SWITCH(uppercase)

// <iomanip>
struct __setting {
    enum { width, precision, fill, flags } what;
    int value;
    int field;

    void apply(ios_base &stream) const {
        if (what == width) stream.__now->width = value;
        else if (what == precision) stream.__now->precision = value;
        else if (what == fill) stream.__now->fill = value;
        else stream.setf(value, field);
    }
};
__setting setw(int columns) { return {__setting::width, columns, 0}; }
__setting setprecision(int digits) { return {__setting::precision, digits, 0}; }
__setting setfill(char c) { return {__setting::fill, c, 0}; }
__setting setiosflags(ios_base::fmtflags flags) { return {__setting::flags, flags, flags}; }
__setting resetiosflags(ios_base::fmtflags flags) { return {__setting::flags, 0, flags}; }
__setting setbase(int base) {
    int flag = base == 8 ? ios_base::oct : base == 10 ? ios_base::dec : base == 16 ? ios_base::hex : 0;
    return {__setting::flags, flag, ios_base::basefield};
}

}
