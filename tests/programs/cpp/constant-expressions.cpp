#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }
constexpr unsigned next_power(unsigned n) {
    unsigned power = 1;
    while (power < n) power *= 2;
    return power;
}
struct Extent {
    int width, height;
    constexpr Extent(int width, int height = 1) : width(width), height(height) {}
    constexpr int cells() const { return width * height; }
};
constexpr Extent tile(16, 4);
constexpr int sizes[] = {8, 16, 32};
constexpr std::array<int, 3> steps = {1, 2, 4};
constexpr const char *label = "tile";
constexpr size_t length(const char *text) { return *text ? 1 + length(text + 1) : 0; }
constexpr auto squares() {
    std::array<int, 5> table = {};
    for (int i = 0; i < 5; i++) table[i] = i * i;
    return table;
}
template <class T> constexpr T pi = T(3.14159265358979323846);
template <int N> struct Sized {
    char bytes[N];
};
static_assert(divide_up(10, 4) == 3 && tile.cells() == 64, "the arithmetic");
static_assert(std::numeric_limits<short>::max() == 32767);
constexpr float lowest = -INFINITY, root = std::sqrt(16.0f);

int main() {
    const int blocks = divide_up(1000, tile.width);
    Sized<next_power(blocks)> a;
    Sized<sizes[1] + steps[2] + length(label)> b;
    Sized<std::max(3, squares()[4])> c;
    printf("%zu %zu %zu %.9f %.9f %g %g\n", sizeof a, sizeof b, sizeof c, pi<float>, pi<double>, lowest,
           root);
    int running = 5;
    switch (next_power(running)) {
    case next_power(3): puts("four"); break;
    case sizes[0]: printf("eight %d %d\n", Extent(running).cells(), sizes[running % 3]); break;
    }
}
