#include <utility>
#include "noisy.h"

Noisy unnamed() { return Noisy(1); }
Noisy chained() { return unnamed(); }
Noisy named() {
    Noisy result(2);
    result.id++;
    return result;
}
Noisy named_twice(bool early) {
    Noisy result(4);
    if (early) return result;
    result.id++;
    return result;
}
Noisy one_of_two(bool first) {
    Noisy a(6), b(7);
    if (first) return a;
    return b;
}
Noisy named_or_not(bool early) {
    if (early) return Noisy(8);
    Noisy result(9);
    return result;
}
Noisy from_inner_block() {
    {
        Noisy result(10);
        return result;
    }
}
Noisy parameter(Noisy given) { return given; }
Noisy forced() {
    Noisy result(12);
    return std::move(result);
}
Noisy conditional(bool first) {
    Noisy a(13), b(14);
    return first ? a : b;
}
Noisy kept() {
    static Noisy only(15);
    return only;
}
struct Pinned {
    const Pinned *self = this;
    Pinned() {}
    Pinned(const Pinned &) = delete;
};
Pinned pinned() { return {}; }
struct Outer {
    Noisy inner;
    Outer() : inner(unnamed()) {}
};

int main() {
    STEP({ Noisy item = Noisy(Noisy(chained())); });
    STEP({ Noisy item = named(); });
    STEP(named_twice(true));
    STEP(one_of_two(false));
    STEP(named_or_not(false));
    STEP(from_inner_block());
    STEP(parameter(Noisy(11)));
    STEP(forced());
    STEP(conditional(true));
    STEP(kept());
    STEP({ Noisy item; item = named(); });
    STEP(Outer());
    STEP(delete new Noisy(unnamed()));
    STEP(Pinned here = pinned(); printf("%d ", here.self == &here));
}
