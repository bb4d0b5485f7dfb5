// Numbers from text.

struct __parsed_integer {
    unsigned long size;
    bool is_negative;
    bool is_too_large;
};

int __digit_value(int c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : 36; }

__parsed_integer __parse_integer(const char *text, char **end, int base) {
    const char *at = text;
    while (isspace(*at)) at++;
    __parsed_integer number = {0, *at == '-', false};
    if (*at == '-' || *at == '+') at++;
    if ((base == 0 || base == 16) && at[0] == '0' && tolower(at[1]) == 'x' && isxdigit(at[2])) {
        at += 2;
        base = 16;
    }
    if (base == 0) base = *at == '0' ? 8 : 10;

    const char *digits = at;
    for (int digit; (digit = __digit_value(*at)) < base; at++) {
        if (number.size > (ULONG_MAX - digit) / base) number.is_too_large = true;
        else number.size = number.size * base + digit;
    }
    if (end) *end = (char *)(at == digits ? text : at);
    return number;
}

long strtol(const char *text, char **end, int base) {
    __parsed_integer number = __parse_integer(text, end, base);
    if (number.is_too_large || number.size > (unsigned long)LONG_MAX + number.is_negative) {
        errno = ERANGE;
        return number.is_negative ? LONG_MIN : LONG_MAX;
    }
    return number.is_negative ? -number.size : number.size;
}
unsigned long strtoul(const char *text, char **end, int base) {
    __parsed_integer number = __parse_integer(text, end, base);
    if (number.is_too_large) {
        errno = ERANGE;
        return ULONG_MAX;
    }
    return number.is_negative ? -number.size : number.size;
}
long long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long long strtoull(const char *text, char **end, int base) { return strtoul(text, end, base); }
int atoi(const char *text) { return strtol(text, nullptr, 10); }
long atol(const char *text) { return strtol(text, nullptr, 10); }
long long atoll(const char *text) { return strtol(text, nullptr, 10); }

// As `strtod` and `strtof`. A number out of range sets `*error`.
double __parse_double(const char *text, char **end, int *error);
float __parse_float(const char *text, char **end, int *error);
double strtod(const char *text, char **end) { return __parse_double(text, end, &errno); }
float strtof(const char *text, char **end) { return __parse_float(text, end, &errno); }
double atof(const char *text) { return strtod(text, nullptr); }
