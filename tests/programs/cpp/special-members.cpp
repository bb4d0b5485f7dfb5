#include <utility>
#include <vector>
#include "noisy.h"

struct Implicit : Noisy {
    Noisy second = 2, third[2];
    Implicit() : Noisy(1) {}
};
struct WithDestructor {
    Noisy item = 3;
    ~WithDestructor() {}
};
struct Ordered {
    Noisy a, b = 99, c;
    Ordered(int id) : c(id + 2), b(id + 1), a(id) { printf("body "); }
    Ordered() : Ordered(4) { printf("delegated "); }
    ~Ordered() { printf("~body "); }
};
struct MoveOnly {
    Noisy item = 7;
    MoveOnly() = default;
    MoveOnly(MoveOnly &&) = default;
    MoveOnly &operator=(MoveOnly &&) = default;
};
struct Risky {
    BasicNoisy<false> item = 8;
};
struct Mixed {
    int number;
    Noisy item;
};

int main() {
    STEP({ Implicit a; Implicit b = a; Implicit c = std::move(a); b = c; c = std::move(b); });
    STEP({ WithDestructor a; WithDestructor b = std::move(a); a = std::move(b); });
    STEP(Ordered());
    STEP({ MoveOnly a, b = std::move(a); a = std::move(b); });
    STEP({ Noisy sliced = Implicit(); });
    STEP(std::vector<MoveOnly>(1).reserve(2));
    STEP(std::vector<Risky>(1).reserve(2));
    STEP(std::vector<WithDestructor>(1).reserve(2));
    STEP(printf("%d ", Mixed().number));
    STEP(printf("%d ", Mixed{}.number));
}
