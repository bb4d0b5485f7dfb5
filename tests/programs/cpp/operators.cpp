#include <cstdio>
#include <cstdlib>

struct Vector {
    float x, y;
    Vector operator-() const { return {-x, -y}; }
    Vector &operator+=(const Vector &other) { return x += other.x, y += other.y, *this; }
    float &operator[](int index) { return index ? y : x; }
    float operator()(float a, float b = 1) const { return a * x + b * y; }
    bool operator!() const { return x == 0 && y == 0; }
};
Vector operator+(Vector a, const Vector &b) { return a += b; }
Vector operator*(float factor, const Vector &v) { return {factor * v.x, factor * v.y}; }
bool operator==(const Vector &a, const Vector &b) { return !(a + -b); }

struct Cursor {
    Vector *at;
    Vector *operator->() const { return at; }
    Vector &operator*() const { return *at; }
    Cursor &operator++() { return ++at, *this; }
    Cursor operator++(int) { return {at++}; }
    bool operator!=(Vector *end) const { return at != end; }
};
struct Outer {
    Cursor inner;
    Cursor operator->() const { return inner; }
};
struct Path {
    Vector points[2];
    Cursor begin() { return {points}; }
    Vector *end() { return points + 2; }
};
struct Log {
    Log &operator<<(int value) { return printf("<%d>", value), *this; }
    Log &operator,(int value) { return printf(",%d", value), *this; }
    bool operator&&(bool other) { return other; }
};
struct Managed {
    int value = 3;
    void *operator new(size_t bytes) { return printf("new %zu\n", bytes), malloc(bytes); }
    void operator delete(void *memory) { puts("delete"), free(memory); }
    ~Managed() { puts("end"); }
};
struct Larger : Managed { double more; };
struct Angle {
    Angle() {}
    Angle(float) {}
    operator int() const { return 2; }
};
struct Turn : Angle {};
enum Axis { X = 1 };
int operator*(const Angle &, const Angle &) { return 50; }
int operator+(Angle, double) { return 60; }
int next() {
    static int count;
    return ++count;
}

int main() {
    Vector v = 2 * Vector{1, 2} + -Vector{0.5f, 1};
    v[1]++;
    printf("%g %g %g %d %g\n", v.x, v.y, v(2), v == operator+(v, {}), v.operator[](0));
    Path path = {{{1, 2}, {3, 4}}};
    for (auto &point : path) point += point;
    Cursor cursor = path.begin();
    float first = cursor++->x;
    printf("%g %g\n", first, Outer{cursor}->y);
    Log log;
    (log << next() << next()), next(), next();
    printf(" %d\n", log && next() == 5);
    delete new Larger;
    printf("%d %d %d %d\n", Turn() * Angle(), X * 3, Turn() + 1.0, Angle() - 1);
}
