#include <algorithm>
#include <memory>
#include <vector>
#include "noisy.h"

int fail() { throw 1; }
struct HalfBuilt : Noisy {
    Noisy built = 2, failing = fail(), never = 3;
    HalfBuilt() : Noisy(1) {}
    ~HalfBuilt() { printf("~HalfBuilt "); }
};
struct Delegating {
    Noisy item = 4;
    Delegating(int) {}
    Delegating() : Delegating(0) { fail(); }
    ~Delegating() { printf("~Delegating "); }
};
struct Third {
    static inline int count = 0;
    Noisy item = ++count;
    Third() { if (count % 3 == 0) fail(); }
};
struct Careful {
    ~Careful() {
        try {
            fail();
        } catch (int) {
            printf("caught inside ");
        }
    }
};
void deep(int depth) {
    Noisy local(depth);
    auto owned = std::make_unique<Noisy>(10 + depth);
    depth ? deep(depth - 1) : (void)fail();
}
Noisy named() {
    Noisy result(5);
    fail();
    return result;
}
int once() {
    static int tries = 0;
    static Noisy made = ++tries < 2 ? fail() : tries;
    return made.id;
}

#define CAUGHT(...) STEP(try { __VA_ARGS__; } catch (int) { printf("caught "); })
int main() {
    CAUGHT(deep(2));
    CAUGHT(HalfBuilt half);
    CAUGHT(new HalfBuilt);
    CAUGHT(Delegating());
    CAUGHT(Third items[4]);
    CAUGHT(new Third[4]);
    CAUGHT(std::vector<Third> items(4));
    CAUGHT(Noisy items[] = {6, 7, fail()});
    CAUGHT(Noisy(8).id && fail());
    CAUGHT(Careful careful; fail());
    CAUGHT(Noisy result = named());
    CAUGHT(once());
    CAUGHT(once(), once());
    CAUGHT(int v[] = {2, 1}; std::sort(v, v + 2, [](int, int) { return fail(); }));
    STEP(try { throw Noisy(9); } catch (Noisy copy) { printf("handler "); });
    STEP(try { Noisy local(10); throw local; } catch (const Noisy &) { printf("handler "); });
    CAUGHT(try { throw Noisy(11); } catch (...) { fail(); });
}
