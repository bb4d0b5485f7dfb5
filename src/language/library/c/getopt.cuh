// getopt.h. As in glibc, options may follow other arguments, which are moved behind them.

char *optarg;
int optind = 1;
int opterr = 1;
int optopt = '?';

#define no_argument 0
#define required_argument 1
#define optional_argument 2
struct option {
    const char *name;
    int has_arg;
    int *flag;
    int val;
};

// Within a group such as `-abc`, the next letter.
char *__next_letter;
// How many other arguments have been passed over, and where the first of them is.
int __operand_count;
int __first_operand;

// Moves the options read since then in front of those arguments.
void __gather_operands(char **words) {
    for (; __first_operand + __operand_count < optind; __first_operand++) {
        char **operands = words + __first_operand;
        char *word = operands[__operand_count];
        for (int i = __operand_count; i > 0; i--) operands[i] = operands[i - 1];
        operands[0] = word;
    }
}

// Goes on to the next word that is an option, if there is one.
bool __find_option(int count, char **words, bool stops_at_operand) {
    if (optind == 0) optind = 1;
    if (__operand_count == 0) __first_operand = optind;
    __gather_operands(words);
    for (; optind < count && (words[optind][0] != '-' || !words[optind][1]); optind++) {
        if (stops_at_operand) return false;
        __operand_count++;
    }
    if (optind < count && strcmp(words[optind], "--")) return true;
    if (optind < count) optind++;
    __gather_operands(words);
    optind = __first_operand;
    __operand_count = 0;
    return false;
}

int __short_option(int count, char **words, const char *letters) {
    bool complains = opterr && *letters != ':';
    char letter = *__next_letter++;
    const char *known = letter == ':' ? nullptr : strchr(letters, letter);
    bool takes_value = known && known[1] == ':';
    if (takes_value && *__next_letter) optarg = __next_letter;
    if (takes_value || !*__next_letter) {
        __next_letter = nullptr;
        optind++;
    }
    if (!known) {
        if (complains) fprintf(stderr, "%s: invalid option -- '%c'\n", words[0], letter);
        optopt = letter;
        return '?';
    }
    if (!takes_value || optarg || known[2] == ':') return letter;
    if (optind < count) {
        optarg = words[optind++];
        return letter;
    }
    if (complains) fprintf(stderr, "%s: option requires an argument -- '%c'\n", words[0], letter);
    optopt = letter;
    return *letters == ':' ? ':' : '?';
}

// The option with this name, or the only one that starts with it.
const option *__named_option(const option *options, const char *name, size_t length) {
    const option *found = nullptr;
    int matches = 0;
    for (; options->name; options++) {
        if (strncmp(options->name, name, length)) continue;
        if (!options->name[length]) return options;
        found = options;
        matches++;
    }
    return matches == 1 ? found : nullptr;
}

int __long_option(int count, char **words, const char *letters, const option *options, int *index) {
    bool complains = opterr && *letters != ':';
    char *name = words[optind++] + 2;
    size_t length = strcspn(name, "=");
    const option *found = __named_option(options, name, length);
    if (!found) {
        if (complains) fprintf(stderr, "%s: unrecognized option '--%s'\n", words[0], name);
        optopt = 0;
        return '?';
    }
    if (name[length]) optarg = name + length + 1;
    else if (found->has_arg == required_argument && optind < count) optarg = words[optind++];
    if (found->has_arg == (optarg ? no_argument : required_argument)) {
        const char *fault = optarg ? "doesn't allow" : "requires";
        if (complains) fprintf(stderr, "%s: option '--%s' %s an argument\n", words[0], found->name, fault);
        optopt = found->val;
        return !optarg && *letters == ':' ? ':' : '?';
    }
    if (index) *index = found - options;
    if (!found->flag) return found->val;
    *found->flag = found->val;
    return 0;
}

int getopt_long(int count, char *const *arguments, const char *letters, const option *options, int *index) {
    char **words = (char **)arguments;
    if (*letters == '-') __unsupported("`getopt` with options that start with `-`");
    bool stops_at_operand = *letters == '+';
    if (stops_at_operand) letters++;
    optarg = nullptr;
    if (!__next_letter) {
        if (!__find_option(count, words, stops_at_operand)) return -1;
        if (options && words[optind][1] == '-') return __long_option(count, words, letters, options, index);
        __next_letter = words[optind] + 1;
    }
    return __short_option(count, words, letters);
}
int getopt(int count, char *const *words, const char *letters) {
    return getopt_long(count, words, letters, nullptr, nullptr);
}
