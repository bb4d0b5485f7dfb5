// `iostream`, <sstream> and <fstream>.

namespace std {

// Both bases have each of these members, so this says which is meant.
#define __FROM_OSTREAM(name) \
    template <class... A> decltype(auto) name(A &&...arguments) const { \
        return ((ostream &)*this).name(arguments...); \
    }

class iostream : public ostream, public istream {
public:
    explicit iostream(streambuf *buffer) : ostream(buffer), istream(((ostream &)*this).__now) {}
    bool operator!() const { return fail(); }
    explicit operator bool() const { return !fail(); }
    bool good() const { return ((const ostream &)*this).good(); }
    bool eof() const { return ((const ostream &)*this).eof(); }
    bool fail() const { return ((const ostream &)*this).fail(); }
    bool bad() const { return ((const ostream &)*this).bad(); }
    __FROM_OSTREAM(rdstate) __FROM_OSTREAM(clear) __FROM_OSTREAM(setstate) __FROM_OSTREAM(exceptions)
    __FROM_OSTREAM(flags) __FROM_OSTREAM(setf) __FROM_OSTREAM(unsetf) __FROM_OSTREAM(precision)
    __FROM_OSTREAM(width) __FROM_OSTREAM(fill) __FROM_OSTREAM(copyfmt) __FROM_OSTREAM(rdbuf)

protected:
    iostream() : istream(((ostream &)*this).__now) {}
};

// What the streams over strings and over files share. `Side` is the base that holds the state.
#define __OWNING_STREAM(name, Side) \
    name(name &&other) { ((Side &)*this).__take((Side &)other); } \
    name &operator=(name &&other) { return ((Side &)*this).__take((Side &)other), *this; } \
    streambuf &__buffer() const { return ((Side &)*this).__own.own_buffer; }

void __hold_text(streambuf &buffer, const string &text) {
    buffer.__text = text;
    buffer.__read_at = 0;
    buffer.__write_at = buffer.__appends ? text.size() : 0;
}
void __open_text(streambuf &buffer, const string &text, ios::openmode mode) {
    buffer.__may_read = mode & ios::in;
    buffer.__may_write = mode & ios::out;
    buffer.__appends = mode & (ios::app | ios::ate);
    __hold_text(buffer, text);
}

// A stream's mode is `usual` unless one is given, and always has the flags of `forced`.
#define __STRING_STREAM(name, Base, Side, usual, forced) \
    class name : public Base { \
    public: \
        name() : name(usual) {} \
        explicit name(openmode mode) : name(string(), mode) {} \
        explicit name(const string &text, openmode mode = usual) { \
            __open_text(__buffer(), text, mode | forced); \
        } \
        string str() const { return __buffer().__text; } \
        void str(const string &text) { __hold_text(__buffer(), text); } \
        __OWNING_STREAM(name, Side) \
    };
__STRING_STREAM(istringstream, istream, istream, ios::in, ios::in)
__STRING_STREAM(ostringstream, ostream, ostream, ios::out, ios::out)
__STRING_STREAM(stringstream, iostream, ostream, ios::in | ios::out, ios::openmode())

bool __open_file(streambuf &buffer, const char *path, ios::openmode mode) {
    bool reads = mode & ios::in;
    bool appends = mode & ios::app;
    bool writes = mode & ios::out || appends;
    bool empties = mode & ios::trunc || (writes && !reads && !appends);
    if (buffer.__file >= 0 || !(reads || writes) || (empties && (appends || !writes))) return false;

    int flags = reads && writes ? O_RDWR : writes ? O_WRONLY : O_RDONLY;
    if (appends) flags |= O_CREAT | O_APPEND;
    if (empties) flags |= O_CREAT | O_TRUNC;
    buffer.__file = ::open(path, flags);
    if (buffer.__file < 0) return false;
    buffer.__may_read = reads;
    buffer.__may_write = writes;
    if (mode & ios::ate || (appends && !reads)) lseek(buffer.__file, 0, SEEK_END);
    return true;
}

#define __FILE_STREAM(name, Base, Side, usual, forced) \
    class name : public Base { \
    public: \
        name() {} \
        explicit name(const char *path, openmode mode = usual) { open(path, mode); } \
        explicit name(const string &path, openmode mode = usual) { open(path, mode); } \
        void open(const string &path, openmode mode = usual) { open(path.c_str(), mode); } \
        void open(const char *path, openmode mode = usual) { \
            if (__open_file(__buffer(), path, mode | forced)) clear(); \
            else setstate(ios::failbit); \
        } \
        bool is_open() const { return __buffer().__file >= 0; } \
        void close() { \
            if (is_open()) __buffer().__close(); \
            else setstate(ios::failbit); \
        } \
        __OWNING_STREAM(name, Side) \
    };
__FILE_STREAM(ifstream, istream, istream, ios::in, ios::in)
__FILE_STREAM(ofstream, ostream, ostream, ios::out, ios::out)
__FILE_STREAM(fstream, iostream, ostream, ios::in | ios::out, ios::openmode())

}
