// <bitset>

namespace std {

template <size_t N> class bitset {
    unsigned long __words[N > 0 ? (N + 63) / 64 : 1] = {};

    bool __get(size_t index) const { return __words[index / 64] >> index % 64 & 1; }
    void __put(size_t index, bool value) {
        if (value != __get(index)) __words[index / 64] ^= 1ul << index % 64;
    }
    static size_t __checked(size_t index, const char *caller) {
        if (index < N) return index;
        string format = string(caller) + ": __position (which is %zu) >= _Nb (which is %zu)";
        __throw_out_of_range(format.c_str(), index, N);
    }

public:
    struct reference {
        bitset *__bits;
        size_t __index;
        operator bool() const { return __bits->__get(__index); }
        bool operator~() const { return !__bits->__get(__index); }
        reference &operator=(bool value) { return __bits->__put(__index, value), *this; }
        reference &operator=(const reference &other) { return *this = (bool)other; }
    };

    bitset() {}
    bitset(unsigned long long value) { __words[0] = N < 64 ? value & ((1ul << N % 64) - 1) : value; }

    constexpr size_t size() const { return N; }
    bool operator[](size_t index) const { return __get(index); }
    reference operator[](size_t index) { return {this, index}; }
    bool test(size_t index) const { return __get(__checked(index, "bitset::test")); }
    size_t count() const {
        size_t ones = 0;
        for (unsigned long word : __words) ones += __builtin_popcountll(word);
        return ones;
    }
    bool any() const { return count() > 0; }
    bool none() const { return count() == 0; }
    bool all() const { return count() == N; }

    bitset &set(size_t index, bool value = true) {
        return __put(__checked(index, "bitset::set"), value), *this;
    }
    bitset &reset(size_t index) { return __put(__checked(index, "bitset::reset"), false), *this; }
    bitset &flip(size_t index) { return set(index, !__get(__checked(index, "bitset::flip"))); }
    bitset &reset() { return *this = bitset(); }
    bitset &set() { return reset().flip(); }
    bitset &flip() {
        for (size_t i = 0; i < N; i++) flip(i);
        return *this;
    }

    unsigned long to_ulong() const {
        if (count() > (size_t)__builtin_popcountll(__words[0]))
            throw overflow_error("_Base_bitset::_M_do_to_ulong");
        return __words[0];
    }
    string to_string() const {
        string digits;
        for (size_t i = N; i > 0; i--) digits += '0' + __get(i - 1);
        return digits;
    }
#define __ON_WORDS(symbol, assignment) \
    bitset &operator assignment(const bitset &other) { \
        for (size_t i = 0; i < std::size(__words); i++) __words[i] assignment other.__words[i]; \
        return *this; \
    } \
    bitset operator symbol(const bitset &other) const { return bitset(*this) assignment other; }
    __ON_WORDS(&, &=) __ON_WORDS(|, |=) __ON_WORDS(^, ^=)
    bitset operator~() const { return bitset(*this).flip(); }
    bitset operator<<(size_t count) const {
        bitset shifted;
        for (size_t i = count; i < N; i++) shifted.__put(i, __get(i - count));
        return shifted;
    }
    bitset operator>>(size_t count) const {
        bitset shifted;
        for (size_t i = count; i < N; i++) shifted.__put(i - count, __get(i));
        return shifted;
    }
    bool operator==(const bitset &other) const { return !memcmp(__words, other.__words, sizeof __words); }
    bool operator!=(const bitset &other) const { return !(*this == other); }
};

template <size_t N> ostream &operator<<(ostream &out, const bitset<N> &bits) {
    return out << bits.to_string();
}

}
