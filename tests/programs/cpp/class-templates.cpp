#include <cstdio>
#include <vector>

template <class T, int N = 2> class Tile {
    T items[N] = {};
    template <class, int> friend class Tile;

public:
    typedef T Item;
    static int made;
    Tile() { made++; }
    template <class U> Tile(const Tile<U, N> &other);
    T &operator[](int index);
    template <int I> T get() const { return items[I]; }
    const char *kind() const { return "any"; }
    // Not every `T` has this, which matters only if it is called.
    void broken() { items[0].missing(); }
    friend T total(const Tile &tile) { return tile.items[0] + tile.items[N - 1]; }
    struct Cursor {
        int at = N;
    };
};
template <class T, int N> int Tile<T, N>::made = 0;
template <class T, int N> T &Tile<T, N>::operator[](int index) { return items[index]; }
template <class T, int N> template <class U> Tile<T, N>::Tile(const Tile<U, N> &other) {
    for (int i = 0; i < N; i++) items[i] = other.items[i];
}
template <> const char *Tile<char>::kind() const { return "char"; }
template <class T> using Quad = Tile<T, 4>;

template <class A, class B> struct Which {
    static constexpr const char *name = "primary";
};
template <class A> struct Which<A, A> {
    static constexpr const char *name = "same";
};
template <class A, class B> struct Which<A *, B> {
    static constexpr const char *name = "pointer";
};
template <class A> struct Which<A *, A *> {
    static constexpr const char *name = "same pointers";
};
template <class A, int N> struct Which<Tile<A, N>, void> {
    static constexpr const char *name = "tile";
};
template <> struct Which<int, int> {
    static constexpr const char *name = "ints";
};

template <int N> struct Fibonacci {
    enum { value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value };
};
template <> struct Fibonacci<1> {
    enum { value = 1 };
};
template <> struct Fibonacci<0> {
    enum { value = 0 };
};

const char *kind() { return "global"; }
template <class T> struct Padded : Tile<T> {
    typename Tile<T>::Item last() { return this->template get<1>(); }
    void kinds() { printf("%s %s\n", kind(), this->kind()); }
};

int main() {
    Tile<double> real;
    real[0] = 1.5, real[1] = 2.75;
    Tile<int> whole = real;
    Quad<int> quad;
    printf("%g %d %d %d %d %d\n", total(real), total(whole), whole.get<1>(), Tile<int>::made, quad.made,
           Quad<int>::Cursor().at);
    printf("%s, %s, %s, ", Which<int, long>::name, Which<long, long>::name, Which<int *, int>::name);
    printf("%s, %s, %s\n", Which<int *, int *>::name, Which<Quad<int>, void>::name, Which<int, signed>::name);
    Padded<char> padded;
    padded[1] = 'p';
    padded.kinds();
    std::vector<Tile<Tile<short, 3>>> nested(1);
    printf("%c %d %zu\n", padded.last(), Fibonacci<20>::value, sizeof nested[0]);
}
