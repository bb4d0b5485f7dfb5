// <stdexcept>, and the other exceptions that the library throws.

namespace std {

#define __FIXED_ERROR(name, text) \
    struct name : exception { \
        const char *what() const noexcept override { return text; } \
    };
__FIXED_ERROR(bad_alloc, "std::bad_alloc")
__FIXED_ERROR(bad_function_call, "bad_function_call")
__FIXED_ERROR(bad_optional_access, "bad optional access")

struct bad_array_new_length : bad_alloc {
    const char *what() const noexcept override { return "std::bad_array_new_length"; }
};

// Outside any `try` block, the allocation itself ends the program, and can say where its size came from.
void __throw_if_too_large(size_t bytes) {
    if (__attempts && bytes > PTRDIFF_MAX) throw bad_array_new_length();
    if (__attempts && bytes > __largest_allocation()) throw bad_alloc();
}

// An exception that keeps a copy of its message.
class __worded_error : public exception {
    char *__message;

public:
    explicit __worded_error(const char *message) : __message(__kept_text(message)) {}
    template <class String, class = decltype(declval<String>().c_str())>
    explicit __worded_error(const String &message) : __message(__kept_text(message.c_str())) {}
    __worded_error(const __worded_error &other) noexcept : __message(__kept_text(other.__message)) {}
    __worded_error &operator=(const __worded_error &other) noexcept {
        char *old = __message;
        __message = __kept_text(other.__message);
        __delete_storage(old);
        return *this;
    }
    ~__worded_error() override { __delete_storage(__message); }
    const char *what() const noexcept override { return __message; }
};

#define __WORDED_ERROR(name, base) \
    struct name : base { \
        explicit name(const char *message) : base(message) {} \
        template <class String, class = decltype(declval<String>().c_str())> \
        explicit name(const String &message) : base(message) {} \
    };
__WORDED_ERROR(logic_error, __worded_error)
__WORDED_ERROR(invalid_argument, logic_error)
__WORDED_ERROR(domain_error, logic_error)
__WORDED_ERROR(length_error, logic_error)
__WORDED_ERROR(out_of_range, logic_error)
__WORDED_ERROR(runtime_error, __worded_error)
__WORDED_ERROR(range_error, runtime_error)
__WORDED_ERROR(overflow_error, runtime_error)
__WORDED_ERROR(underflow_error, runtime_error)

// The format has a place for each number.
[[noreturn]] void __throw_out_of_range(const char *format, size_t index, size_t size) {
    char message[160];
    snprintf(message, sizeof message, format, index, size);
    throw out_of_range(message);
}

}

// The compiler calls it before each `new`.
using std::__throw_if_too_large;
