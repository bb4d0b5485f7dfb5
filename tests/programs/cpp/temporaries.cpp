#include <utility>
#include "noisy.h"

Noisy make(int id) { return Noisy(id); }
const Noisy &pass(const Noisy &item) { return item; }
int take(Noisy item) { return item.id; }
int defaulted(const Noisy &item = Noisy(9)) { return item.id; }
struct Both {
    Noisy a, b;
};

int main() {
    bool yes = true;
    STEP(make(1));
    STEP(printf("%d ", pass(make(2)).id));
    STEP(const Noisy &extended = make(3));
    STEP(Noisy &&moved = Noisy(4));
    STEP(const int &member = Both{5, 6}.b.id);
    STEP(take(7), printf("after "));
    STEP(defaulted(), defaulted());
    STEP(yes || make(10).id);
    STEP(yes && make(11).id && printf("late "));
    STEP(Noisy chosen = yes ? make(12) : make(13));
    STEP(Noisy copied = yes ? chosen : make(14));
    STEP((yes ? chosen : copied) = 15);
    STEP(if (make(16).id) printf("body "));
    STEP(if (Noisy held = 17; held.id < 0) {} else printf("else "));
    STEP(for (int i = 0; make(i).id < 2; i++) printf("turn "));
    STEP(for (const Noisy &item : {Noisy(18), Noisy(19)}) printf("%d ", item.id));
    STEP(std::move(chosen));
    STEP(printf("%zu ", sizeof(make(20))));
    STEP(static_cast<Noisy>(chosen));
    STEP(printf("%d %d %d ", extended.id, moved.id, member));
}
