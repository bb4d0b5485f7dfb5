#include <cstdlib>
#include <memory>
#include <vector>
#include "noisy.h"
using namespace std;

struct Shape {
    virtual ~Shape() { printf("~Shape "); }
    virtual int sides() const = 0;
};
struct Square : Shape, enable_shared_from_this<Square> {
    ~Square() { printf("~Square "); }
    int sides() const override { return 4; }
};
struct Release {
    void operator()(void *memory) const {
        printf("released ");
        free(memory);
    }
};
unique_ptr<Shape> make_shape() { return make_unique<Square>(); }

int main() {
    STEP(auto one = make_unique<Noisy>(1));
    STEP(unique_ptr<Noisy> two(new Noisy(2)));
    STEP(one = move(two), printf("%d %d ", two == nullptr, one->id));
    STEP(one.reset(new Noisy(3)));
    STEP(delete one.release());
    STEP(unique_ptr<Noisy[]> many(new Noisy[2]));
    STEP(many[1].id = 9, many = nullptr);
    STEP(printf("%g %zu", make_unique<float[]>(4)[3], sizeof(unique_ptr<float, Release>)));
    STEP(unique_ptr<float[], Release> buffer((float *)malloc(8)));
    STEP(unique_ptr<void, decltype(&free)> raw(malloc(8), free));
    STEP(auto say = [](int *number) { printf("said %d ", *number); });
    STEP(int five = 5; unique_ptr<int, decltype(say)>(&five, say));
    STEP(vector<unique_ptr<Shape>> shapes);
    STEP(shapes.push_back(make_shape()), shapes.emplace_back(new Square), shapes.erase(shapes.begin()));

    STEP(shared_ptr<Shape> shared = make_shared<Square>());
    STEP(weak_ptr<Shape> watcher = shared);
    STEP(auto square = dynamic_pointer_cast<Square>(shared));
    STEP(printf("%ld", square->shared_from_this().use_count()));
    STEP(shared.reset(), printf("%d %d", watcher.expired(), watcher.lock()->sides()));
    STEP(square = nullptr, printf("%d", watcher.expired()));
    STEP(shared = make_shape());
    STEP(shared_ptr<void> erased(malloc(4), Release()));
    STEP(shared_ptr<Noisy[]> items(new Noisy[2]));
}
