#include <functional>
#include <map>
#include <string>
#include "noisy.h"
using namespace std;

int twice(int x) { return 2 * x; }
struct Counter {
    int count = 0;
    int operator()(int step) { return count += step; }
};
const char *kind(function<void(int)>) { return "int"; }
const char *kind(function<void(const char *, int)>) { return "text"; }

int main() {
    function<int(int)> f;
    printf("%d ", (bool)f);
    f = twice;
    printf("%d ", f(4));
    Counter counter;
    f = counter, f(5);
    auto copy = f;
    printf("%d ", copy(1));
    printf("%d %d ", f(2), counter.count);
    f = ref(counter), f(7);
    printf("%d\n", counter.count);

    function<long(int)> factorial = [&](int n) { return n < 2 ? 1 : n * factorial(n - 1); };
    map<string, function<double(double, double)>> table = {{"+", plus<double>()}, {"/", divides<>()}};
    table["max"] = [](double a, double b) { return a > b ? a : b; };
    for (auto &[name, operation] : table) printf("%s %g ", name.c_str(), operation(1, 4));
    printf("%ld %s %s", factorial(15), kind(twice), kind([](const char *, int) {}));

    STEP(Noisy held(1));
    STEP(function<void(Noisy)> g = [held](const Noisy &) {});
    STEP(g(held));
    STEP(auto h = g);
    STEP(g = nullptr);
    STEP(g = move(h));
}
