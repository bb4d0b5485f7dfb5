// C and everyday C++ on the host.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#define JOIN(a, b) a##b
#define QUOTE(x) #x
#define SPELL(x) QUOTE(x)
#define SAY(format, ...) printf(format "\n", ##__VA_ARGS__)
#if defined(JOIN) && (1 << 4) > 10 && !defined MISSING
#define SIDE 3
#else
#error wrong branch
#endif

namespace shapes {
enum class Kind : unsigned char { Dot, Line = 5, Box };
struct Flags { unsigned low : 3, high : 7; int sign : 4; };
union Word { uint32_t whole; uint8_t bytes[4]; };
#pragma pack(push, 1)
struct Tight { char c; int i; short s; };
#pragma pack(pop)
struct alignas(16) Padded { char c; double d[2]; struct { int x, y; }; };
struct Options { int depth = 4; float gain = 0.5f; dim3 block; };
}
using namespace shapes;

constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr int bits(int n) { int count = 0; while (n > 0) { n >>= 1; count++; } return count; }
template <typename T, int N> T sum(const T (&items)[N]) { T total = 0; for (const T &item : items) total += item; return total; }
template <typename T> const char *kind(T) { return "other"; }
template <> const char *kind<float>(float) { return "float"; }
template <class T> struct Pair { T a, b; };
template <class T> auto larger(const Pair<T> &p) { return p.a > p.b ? p.a : p.b; }
int scale(int x, int by = 10) { return x * by; }
double scale(double x) { return x / 2; }
float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
int &pick(int &a, int &b, bool first) { return first ? a : b; }
static int next() { static int counter = 40; return ++counter; }
int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
std::vector<int> squares(int n) { std::vector<int> v; for (int i = 0; i < n; i++) v.push_back(i * i); return v; }
void bump(std::vector<int> copy, std::vector<int> &same) { copy[0] = 99; same[1] = copy[0]; }

int main(int argc, char **argv) {
    unsigned char small = 200;
    SAY("%d %u %d %ld %d", small + small, 0u - 1, -7 / 2, (long)sizeof(small + small), -1 < 1u);
    SAY("%s %d", SPELL(SIDE), JOIN(ar, gc));
    SAY("plain");
    SAY("%zu %zu %zu %zu", sizeof(Flags), sizeof(Tight), sizeof(Padded), offsetof(Padded, y));
    Flags flags = {9 & 7, 100, -3};
    flags.high += 30;
    Word word = {0x01020304};
    SAY("%d %d %d %d %d", flags.low, flags.high, flags.sign, word.bytes[0], (int)Kind::Box);
    Options options;
    SAY("%d %g %u", options.depth, options.gain, options.block.z);

    int table[factorial(3)][bits(5)] = {{1, 2}, {3}, 4, 5, 6, 7}, (*row)[3] = table + 2;
    int n = SIDE + argc;
    double grid[n][n + 1];
    for (int y = 0; y < n; y++) for (int x = 0; x <= n; x++) grid[y][x] = y * 10 + x;
    SAY("%zu %d %d %zu %g", sizeof table, (*row)[1], row[1][0], sizeof grid, grid[3][4]);
    float parts[] = {1.5f, 2.25f};
    SAY("%g %s %s %ld %d %g", sum(parts), kind(1.f), kind(1.), larger(Pair<long>{3, 8}), scale(2), scale(3.0));
    int a = 1, b = 2;
    pick(a, b, false) = next();
    SAY("%d %d %g", a, b, (make_float2(1, 2) + make_float2(3, 4)).y);

    for (int i = 0; i < 6; i++) {
        switch (i) {
        case 0: continue;
        case 1: case 2: printf("low ");
        case 3: printf("three "); break;
        default: goto done;
        }
    }
done:
    SAY("|%5d|%-5d|%05d|%+.2f|%10.3e|%g|%g|%#x|%c|%.3s|%%|%*d|", 42, 42, 42, 3.14159, 12345.678, 1e-5, 1e6, 255, 'z', "abcdef", 4, 7);
    char text[32];
    snprintf(text, sizeof text, "%s-%03d", "id", atoi(" 17x"));
    int order[] = {3, 9, 1, 7};
    qsort(order, 4, sizeof *order, descending);
    srand(7);
    int first = rand(), second = rand() % 100;
    SAY("%s %zu %d %d %d %d", text, strlen(text), strcmp(text, "id") > 0, order[1], first, second);

    std::vector<int> v = squares(5), w(v);
    bump(v, w);
    std::vector<std::vector<float>> rows(2, std::vector<float>(3, 1.5f));
    rows[1][2] = 4;
    std::sort(w.begin(), w.end());
    std::string name = std::string("row ") + std::to_string(rows.size());
    std::cout << name << ' ' << v[0] << " " << w.back() << " " << std::accumulate(v.begin(), v.end(), 0) << " " << rows[1][2] + rows[0][2] << std::endl;
    std::cout << std::fixed << std::setprecision(2) << std::setw(8) << sqrt(2.0) << std::setfill('.') << std::setw(6) << 12 << " " << std::hex << 255
              << std::dec << " " << true << " " << std::numeric_limits<short>::max() << " " << std::max(2.5f, 1.f) << "\n";
    std::mt19937 source(42);
    std::uniform_int_distribution<int> die(1, 6);
    std::uniform_real_distribution<float> unit(-1, 1);
    for (int i = 0; i < 3; i++) std::cout << die(source) << " " << unit(source) << " ";
    int *heap = new int[4]{1, 2};
    std::cout << heap[1] + heap[3] << "\n";
    delete[] heap;
}
