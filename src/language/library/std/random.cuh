// <random>, and shuffling. Each gives libstdc++'s values, one for one.

namespace std {

// Engines

// Matsumoto and Nishimura's Mersenne Twister, of 32 or 64 bits. It twists each word just before it is used.
template <int Bits> class __mersenne_twister {
    static constexpr bool __is_wide = Bits == 64;
    static constexpr int __length = __is_wide ? 312 : 624;
    static constexpr size_t __mask = ULONG_MAX >> (64 - Bits);
    size_t __words[__length];
    size_t __next;

public:
    typedef unsigned long result_type;
    static constexpr result_type default_seed = 5489;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return __mask; }

    __mersenne_twister() { seed(); }
    explicit __mersenne_twister(result_type value) { seed(value); }
    void seed(result_type value = default_seed) {
        const size_t factor = __is_wide ? 6364136223846793005 : 1812433253;
        __words[0] = __untimed(value) & __mask;
        for (int i = 1; i < __length; i++)
            __words[i] = (factor * (__words[i - 1] ^ __words[i - 1] >> (Bits - 2)) + i) & __mask;
        __next = 0;
    }
    result_type operator()() {
        size_t at = __next;
        __next = (at + 1) % __length;
        size_t y = (__words[at] & ~0x7ffffffful) | (__words[__next] & 0x7fffffff);
        size_t twist = y & 1 ? (__is_wide ? 0xb5026f5aa96619e9 : 0x9908b0df) : 0;
        y = __words[at] = __words[(at + (__is_wide ? 156 : 397)) % __length] ^ y >> 1 ^ twist;
        if constexpr (__is_wide) {
            y ^= y >> 29 & 0x5555555555555555;
            y ^= y << 17 & 0x71d67fffeda60000;
            y ^= y << 37 & 0xfff7eee000000000;
            return y ^ y >> 43;
        } else {
            y ^= y >> 11;
            y ^= y << 7 & 0x9d2c5680;
            y ^= y << 15 & 0xefc60000;
            return y ^ y >> 18;
        }
    }
    void discard(unsigned long long count) {
        for (; count > 0; count--) (*this)();
    }
};
typedef __mersenne_twister<32> mt19937;
typedef __mersenne_twister<64> mt19937_64;

// Park and Miller's "minimal standard".
template <unsigned long Factor> class __lehmer_engine {
    static constexpr unsigned long __modulus = 2147483647;
    unsigned long __state;

public:
    typedef unsigned long result_type;
    static constexpr result_type default_seed = 1;
    static constexpr result_type min() { return 1; }
    static constexpr result_type max() { return __modulus - 1; }

    __lehmer_engine() { seed(); }
    explicit __lehmer_engine(result_type value) { seed(value); }
    void seed(result_type value = default_seed) { __state = std::max(__untimed(value) % __modulus, 1ul); }
    result_type operator()() { return __state = __state * Factor % __modulus; }
    void discard(unsigned long long count) {
        for (; count > 0; count--) (*this)();
    }
};
typedef __lehmer_engine<16807> minstd_rand0, default_random_engine;
typedef __lehmer_engine<48271> minstd_rand;

// A run must be repeatable, so every device draws from one fixed sequence.
unsigned long __device_draws;
struct random_device {
    typedef unsigned result_type;
    static constexpr unsigned min() { return 0; }
    static constexpr unsigned max() { return UINT_MAX; }
    random_device() {}
    random_device(const random_device &) = delete;
    unsigned operator()() {
        __device_draws++;
        return __hash_bytes(&__device_draws, sizeof __device_draws);
    }
};

// Uniform numbers

size_t __high_half_of_product(size_t a, size_t b) {
    size_t low = (a & UINT_MAX) * (b & UINT_MAX);
    size_t one_cross = (a >> 32) * (b & UINT_MAX) + (low >> 32);
    size_t other_cross = (a & UINT_MAX) * (b >> 32) + (one_cross & UINT_MAX);
    return (a >> 32) * (b >> 32) + (one_cross >> 32) + (other_cross >> 32);
}

// A number from 0 to `most`, both included.
template <class Engine> size_t __draw_up_to(Engine &engine, size_t most) {
    constexpr size_t span = Engine::max() - Engine::min();
    if (most == span) return engine() - Engine::min();
    if (most > span) {
        // Two draws or more, as digits.
        size_t base = span + 1;
        for (;;) {
            size_t upper = base * std::__draw_up_to(engine, most / base);
            size_t drawn = upper + (engine() - Engine::min());
            if (drawn <= most && drawn >= upper) return drawn;
        }
    }
    size_t count = most + 1;
    if constexpr (span == UINT_MAX || span == ULONG_MAX) {
        // Lemire's method: the high half of a product, unless the low half shows a bias.
        size_t drawn = engine();
        while ((drawn * count & span) < (span - most) % count) drawn = engine();
        return span == UINT_MAX ? drawn * count >> 32 : __high_half_of_product(drawn, count);
    } else {
        size_t step = span / count;
        size_t drawn = engine() - Engine::min();
        while (drawn >= count * step) drawn = engine() - Engine::min();
        return drawn / step;
    }
}

// A number from 0 up to 1. Only a double from a narrow engine takes two draws.
template <class T, class Engine> T __draw_share(Engine &engine) {
    constexpr double count = (Engine::max() - Engine::min()) + 1.0;
    T share = engine() - Engine::min();
    if constexpr (sizeof(T) == 4 || count > 0x1p53) share /= (T)count;
    else share = (share + (T)(engine() - Engine::min()) * count) / (count * count);
    return share < 1 ? share : nextafter(T(1), T(0));
}

// Distributions

template <class T = int> class uniform_int_distribution {
    static_assert(is_integral_v<T>, "`uniform_int_distribution` needs an integer type");
    T __low;
    T __high;

public:
    typedef T result_type;
    uniform_int_distribution() : uniform_int_distribution(0) {}
    explicit uniform_int_distribution(T low, T high = numeric_limits<T>::max()) : __low(low), __high(high) {}
    T min() const { return __low; }
    T max() const { return __high; }
    T a() const { return __low; }
    T b() const { return __high; }
    void reset() {}
    template <class Engine> T operator()(Engine &engine) {
        return __low + std::__draw_up_to(engine, (size_t)__high - (size_t)__low);
    }
};

template <class T = double> class uniform_real_distribution {
    static_assert(is_floating_point_v<T>, "`uniform_real_distribution` needs a floating-point type");
    T __low;
    T __high;

public:
    typedef T result_type;
    uniform_real_distribution() : uniform_real_distribution(0) {}
    explicit uniform_real_distribution(T low, T high = 1) : __low(low), __high(high) {}
    T min() const { return __low; }
    T max() const { return __high; }
    T a() const { return __low; }
    T b() const { return __high; }
    void reset() {}
    template <class Engine> T operator()(Engine &engine) {
        return std::__draw_share<T>(engine) * (__high - __low) + __low;
    }
};

// Marsaglia's polar method, which gives two values at a time.
template <class T = double> class normal_distribution {
    T __mean;
    T __deviation;
    T __spare = 0;
    bool __has_spare = false;

public:
    typedef T result_type;
    normal_distribution() : normal_distribution(0) {}
    explicit normal_distribution(T mean, T deviation = 1) : __mean(mean), __deviation(deviation) {}
    T mean() const { return __mean; }
    T stddev() const { return __deviation; }
    void reset() { __has_spare = false; }
    template <class Engine> T operator()(Engine &engine) {
        __has_spare = !__has_spare;
        if (!__has_spare) return __spare * __deviation + __mean;
        T x, y, square;
        do {
            x = 2 * std::__draw_share<T>(engine) - 1.0;
            y = 2 * std::__draw_share<T>(engine) - 1.0;
            square = x * x + y * y;
        } while (square > 1 || square == 0);
        T scale = sqrt(-2 * log(square) / square);
        __spare = x * scale;
        return y * scale * __deviation + __mean;
    }
};

class bernoulli_distribution {
    double __chance;

public:
    typedef bool result_type;
    bernoulli_distribution() : __chance(0.5) {}
    explicit bernoulli_distribution(double chance) : __chance(chance) {}
    double p() const { return __chance; }
    template <class Engine> bool operator()(Engine &engine) {
        return __draw_share<double>(engine) < __chance;
    }
};

template <class T = double> class exponential_distribution {
    T __rate;

public:
    typedef T result_type;
    exponential_distribution() : __rate(1) {}
    explicit exponential_distribution(T rate) : __rate(rate) {}
    T lambda() const { return __rate; }
    template <class Engine> T operator()(Engine &engine) {
        return -log(1 - __draw_share<T>(engine)) / __rate;
    }
};

// Shuffling

template <class I, class Engine> void shuffle(I first, I last, Engine &&engine) {
    size_t count = last - first;
    if (count == 0) return;
    // Where the engine is wide enough, one draw places two elements.
    bool draws_pairs = (engine.max() - engine.min()) / count >= count;
    size_t i = 1;
    for (; i < count && (!draws_pairs || (i == 1 && count % 2 == 0)); i++)
        std::iter_swap(first + i, first + std::__draw_up_to(engine, i));
    for (; i < count; i += 2) {
        size_t both = std::__draw_up_to(engine, (i + 1) * (i + 2) - 1);
        std::iter_swap(first + i, first + both / (i + 2));
        std::iter_swap(first + i + 1, first + both % (i + 2));
    }
}
template <class I> void random_shuffle(I first, I last) {
    for (long i = 1; i < last - first; i++) {
        long other = rand() % (i + 1);
        if (other != i) std::iter_swap(first + i, first + other);
    }
}

}
