// string.h and strings.h

size_t strlen(const char *);
size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

char *strcpy(char *to, const char *from) { return (char *)__copy_bytes(to, from, strlen(from) + 1); }
char *strncpy(char *to, const char *from, size_t most) {
    for (size_t i = 0; i < most; i++) to[i] = *from ? *from++ : 0;
    return to;
}
char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}
char *strncat(char *to, const char *from, size_t most) {
    char *end = to + strlen(to);
    while (most-- && *from) *end++ = *from++;
    *end = 0;
    return to;
}
char *strdup(const char *text) { return strcpy((char *)malloc(strlen(text) + 1), text); }
char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    return (char *)__copy_bytes(calloc(length + 1, 1), text, length);
}

int strncmp(const char *a, const char *b, size_t most) {
    for (; most && *a && *a == *b; most--) a++, b++;
    return most ? (unsigned char)*a - (unsigned char)*b : 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
int strncasecmp(const char *a, const char *b, size_t most) {
    for (; most && *a && tolower(*a) == tolower(*b); most--) a++, b++;
    return most ? tolower((unsigned char)*a) - tolower((unsigned char)*b) : 0;
}
int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, SIZE_MAX); }

const void *memchr(const void *bytes, int c, size_t count) {
    for (const char *at = (const char *)bytes; count > 0; at++, count--)
        if (*at == (char)c) return at;
    return nullptr;
}
const char *strchr(const char *text, int c) {
    for (; *text != (char)c; text++)
        if (!*text) return nullptr;
    return text;
}
const char *strrchr(const char *text, int c) {
    for (long i = strlen(text); i >= 0; i--)
        if (text[i] == (char)c) return text + i;
    return nullptr;
}
const char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text) return nullptr;
    return text;
}
size_t strspn(const char *text, const char *wanted) {
    size_t length = 0;
    while (text[length] && strchr(wanted, text[length])) length++;
    return length;
}
size_t strcspn(const char *text, const char *unwanted) {
    size_t length = 0;
    while (!strchr(unwanted, text[length])) length++;
    return length;
}
const char *strpbrk(const char *text, const char *wanted) {
    text += strcspn(text, wanted);
    return *text ? text : nullptr;
}

// A search in text that may be changed gives a place that may be.
void *memchr(void *bytes, int c, size_t count) { return (void *)memchr((const void *)bytes, c, count); }
char *strchr(char *text, int c) { return (char *)strchr((const char *)text, c); }
char *strrchr(char *text, int c) { return (char *)strrchr((const char *)text, c); }
char *strstr(char *text, const char *part) { return (char *)strstr((const char *)text, part); }
char *strpbrk(char *text, const char *wanted) { return (char *)strpbrk((const char *)text, wanted); }

char *strtok_r(char *text, const char *separators, char **rest) {
    char *word = text ? text : *rest;
    word += strspn(word, separators);
    *rest = word + strcspn(word, separators);
    if (!*word) return nullptr;
    if (**rest) *(*rest)++ = 0;
    return word;
}
char *__rest_of_tokens;
char *strtok(char *text, const char *separators) { return strtok_r(text, separators, &__rest_of_tokens); }
