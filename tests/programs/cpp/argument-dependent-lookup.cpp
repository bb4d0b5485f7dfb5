#include <algorithm>
#include <cstdio>
#include <utility>
#include <vector>

template <class T> const char *describe_later(T item) { return describe(item); }

namespace shapes {
struct Circle {
    int radius;
    friend int area(const Circle &circle) { return 3 * circle.radius * circle.radius; }
};
enum Kind { Round };
const char *describe(Circle) { return "circle"; }
const char *describe(Kind) { return "kind"; }
const char *describe(const Circle *) { return "pointer"; }
Circle operator+(Circle a, Circle b) { return {a.radius + b.radius}; }
void swap(Circle &, Circle &) { puts("own swap"); }
template <class T> const char *contents(const T &) { return "found through a template argument"; }

struct Range { int first, last; };
const int *begin(const Range &range) { return &range.first; }
const int *end(const Range &range) { return &range.first + 1; }
}
struct Wheel : shapes::Circle {};
template <class T> const char *describe(T *) { return "any pointer"; }

int main() {
    shapes::Circle a{1}, b{2};
    const shapes::Circle *constant = &a;
    printf("%s %s %s %d\n", describe(a), describe(shapes::Round), describe(Wheel()), area(a + b));
    printf("%s %s %s\n", describe(constant), (describe)(constant), describe_later(b));
    std::vector<shapes::Circle> circles = {a, b};
    puts(contents(circles));
    using std::swap;
    swap(a, b);
    std::swap(a, b);
    std::reverse(circles.begin(), circles.end());
    for (int first : shapes::Range{4, 5}) printf("%d %d\n", first, a.radius);
    std::vector<int> numbers = {3, 1, 2};
    sort(numbers.begin(), numbers.end());
    printf("%d %d\n", numbers[0], *begin(numbers));
}
