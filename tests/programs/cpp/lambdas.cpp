#include <memory>
#include <utility>
#include "noisy.h"

int global = 1;
struct Counter {
    int count = 0;
    auto by_pointer() { return [this] { return ++count; }; }
    auto by_default() { return [=](int more) { return count += more; }; }
    auto by_copy() { return [*this]() mutable { return ++count; }; }
};
auto adder(int amount) { return [amount](int x) { return x + amount; }; }
template <class F> int repeat(int times, F step) {
    int last = 0;
    while (times--) last = step();
    return last;
}

int main() {
    int a = 1, b = 2, items[2] = {3, 4};
    const int size = 5;
    auto copied = [=] { return a + b + items[1] + global; };
    auto shared = [&] { return a + b + items[1] + global; };
    auto mixed = [=, &b]() mutable { return ++a + ++b; };
    a = 10, items[1] = 40, global = 100;
    printf("%d %d %zu %d\n", copied(), shared(), sizeof copied, [] { return size; }());
    printf("%d ", repeat(3, mixed));
    printf("%d ", mixed());
    printf("%d %d\n", a, b);

    Counter counter;
    counter.by_pointer()(), counter.by_default()(10), counter.by_copy()();
    int (*plain)(int) = [](int x) { return -x; };
    auto generic = [](auto x, auto... more) { return sizeof x + sizeof...(more); };
    auto nested = [&](int x) { return [=](int y) { return a + x + y; }; };
    auto factorial = [](auto self, int n) -> int { return n ? n * self(self, n - 1) : 1; };
    auto owner = [held = std::make_unique<int>(6), &alias = b]() -> int & { return alias += *held; };
    owner()++;
    printf("%d %d %d %zu %d %d %d", counter.count, adder(2)(3), plain(4), generic(1.0, 1, 1), nested(1)(2),
           factorial(factorial, 5), b);

    STEP(Noisy first(1), second(2));
    STEP(auto holder = [first, moved = std::move(second)] { return first.id + moved.id; });
    STEP(repeat(1, holder));
    STEP([=] { return first.id; }());
    STEP([&] { return first.id; }());
}
