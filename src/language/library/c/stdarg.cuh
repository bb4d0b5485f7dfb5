// stdarg.h. The caller puts each argument after the named ones in eight bytes of an array.

struct __argument_cursor {
    char *next;
};
typedef __argument_cursor va_list[1];

#define va_start(list, last) ((void)((list)->next = __further_arguments))
#define va_arg(list, type) (*(__pointer_to<type>)(((list)->next += 8) - 8))
#define va_copy(to, from) ((void)((to)->next = (from)->next))
#define va_end(list) ((void)0)
template <class T> using __pointer_to = T *;

// Has `print` print each conversion of a format by itself, with the text before it.
template <class Print> int __print_each(const char *format, va_list list, Print print) {
    int total = 0;
    while (*format) {
        char piece[256];
        size_t length = 0;
        while (*format && *format != '%' && length < 128) piece[length++] = *format++;
        char letter = 0;
        bool is_long = false;
        if (*format == '%') piece[length++] = *format++, letter = ' ';
        while (letter && *format && length < 232 && strchr("-+ #0123456789.*hlzjt", letter)) {
            letter = *format++;
            is_long |= strchr("lzjt", letter) != nullptr;
            if (letter == '*') length += sprintf(piece + length, "%d", va_arg(list, int));
            else piece[length++] = letter;
        }
        piece[length] = 0;
        if (!letter || letter == '%') total += print(total, piece, 0);
        else if (strchr("aAeEfFgG", letter)) total += print(total, piece, va_arg(list, double));
        else if (letter == 's' || letter == 'p') total += print(total, piece, va_arg(list, const char *));
        else if (is_long) total += print(total, piece, va_arg(list, long));
        else total += print(total, piece, va_arg(list, int));
    }
    return total;
}

int vfprintf(FILE *file, const char *format, va_list list) {
    return __print_each(format, list, [&](int, const char *piece, auto value) { return fprintf(file, piece, value); });
}
int vprintf(const char *format, va_list list) { return vfprintf(stdout, format, list); }
int vsnprintf(char *text, size_t room, const char *format, va_list list) {
    if (room > 0) *text = 0;
    return __print_each(format, list, [&](size_t at, const char *piece, auto value) {
        return at < room ? snprintf(text + at, room - at, piece, value) : snprintf(nullptr, 0, piece, value);
    });
}
int vsprintf(char *text, const char *format, va_list list) { return vsnprintf(text, INT_MAX, format, list); }

namespace std {
using ::va_list, ::vfprintf, ::vprintf, ::vsnprintf, ::vsprintf;
}
