// Kernels that take classes and lambdas, whose device code must be cut out of their host code.
#include <cstdint>
#include <cstdio>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

using std::size_t;
const int Count = 8;

template <class Body> __global__ void each(Body body) { body(threadIdx.x); }

namespace geometry {
enum class Axis { X, Y };
struct Point {
    float x = 0, y = 0;
    Point() = default;
    __host__ __device__ Point(float x, float y) : x(x), y(y) {}
    __device__ Point &operator+=(const Point &other);
    __device__ float along(Axis axis) const { return axis == Axis::X ? x : y; }
    std::string name() const { return std::to_string(x); }
    friend __device__ Point operator*(float scale, Point p) { return {scale * p.x, scale * p.y}; }
};
__device__ Point &Point::operator+=(const Point &other) { return *this = Point(x + other.x, y + other.y); }
__device__ int twice(int value) { return 2 * value; }

template <Axis Which> __global__ void walk(Point step, int *out) {
    Point at;
    at += (float)threadIdx.x * step;
    out[threadIdx.x] = at.along(Which);
}

template <class T, int Shift> void shifted(T *out) {
    constexpr float Half = 0.5f;
    typedef std::int64_t Wide;
    each<<<1, Count>>>([=] __device__(auto i) -> void { out[i] = (T)((Wide)twice(i) << Shift) * Half; });
}
}

class Numbers {
public:
    Numbers() { cudaMalloc(&values_, Count * sizeof(int)); }
    Numbers(const Numbers &) = delete;
    ~Numbers() { cudaFree(values_); }
    int *data() { return values_; }
    void show(const char *name) const {
        std::vector<int> host(Count);
        cudaMemcpy(host.data(), values_, Count * sizeof(int), cudaMemcpyDeviceToHost);
        printf("%s: %d %d\n", name, host[1], host[Count - 1]);
    }

private:
    int *values_;
};

class Ramp {
public:
    Ramp(int *out, short step) : out_(out), step_(step) {}
    void fill(char start) {
        each<<<1, Count>>>([*this, start] __device__(int i) { out_[i] = start + this->step_ + at(i) + Extra; });
    }

private:
    static constexpr int Extra = 1000;
    __device__ int at(int i) const { return i * step_; }
    int *out_;
    short step_;
};

struct Rule {
    __device__ virtual int apply(int value) const = 0;
    virtual void describe() const { puts("a rule"); }
};
struct Add final : Rule {
    int amount;
    __device__ explicit Add(int amount) : amount(amount) {}
    __device__ int apply(int value) const override { return value + amount; }
};
__global__ void build(Add *place, int amount) { new (place) Add(amount); }
static __global__ void apply(const Rule *rule, int *values) { values[threadIdx.x] = rule->apply(threadIdx.x); }

namespace {
__device__ int square(int value) { return value * value; }
template <class T> struct Table { T entries[4]; int (*spare)(int); };
__constant__ Table<int> table;
}

template <class T> __global__ void look_up(T *out) {
    auto entry = [&](size_t i) { return table.entries[i % 4]; };
    T value = entry(threadIdx.x);
    if constexpr (std::is_same<T, int>::value) value += square(threadIdx.x);
    out[threadIdx.x] = out == NULL ? 0 : std::move(value);
}
__global__ void clear(int *out) { out[threadIdx.x] = -1; }
__global__ void clear(int *out, long value) { out[threadIdx.x] = value; }

int main() {
    using namespace geometry;
    Numbers numbers;
    int *out = numbers.data();
    walk<Axis::Y><<<1, Count>>>(Point(1, 3), out);
    numbers.show("class");
    shifted<int, 3>(out);
    numbers.show("lambda in a template");
    Ramp(out, 7).fill(2);
    numbers.show("lambda in a class");

    int weights[2] = {10, 20};
    auto weight = [=] __host__ __device__(int i) { return weights[i % 2]; };
    each<<<1, Count>>>([=, sum = weight(0)] __device__(int i) mutable { out[i] = sum += weight(i) + i; });
    numbers.show("lambda in a lambda");

    Add *rule;
    cudaMalloc(&rule, sizeof(Add));
    build<<<1, 1>>>(rule, 40);
    apply<<<1, Count>>>(rule, out);
    numbers.show("virtual call");
    cudaFree(rule);

    Table<int> entries = {{1, 2, 3, 4}, nullptr};
    cudaMemcpyToSymbol(table, &entries, sizeof entries);
    look_up<<<1, Count>>>(out);
    numbers.show("symbol");
    clear<<<1, Count>>>(out);
    clear<<<1, 4>>>(out, 9);
    numbers.show("overloads");
}
