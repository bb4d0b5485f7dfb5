#include <cstdlib>
#include <new>
#include "noisy.h"

int early(int stop) {
    Noisy outer(1);
    for (int i = 0; i < 3; i++) {
        Noisy turn(10 + i);
        if (i == 0) continue;
        Noisy late(20 + i);
        if (i == stop) return late.id;
        if (i == 2) break;
    }
    switch (stop) {
    case 5: {
        Noisy inside(5);
        break;
    }
    default: Noisy last(6);
    }
    return 0;
}
void jumps() {
    int turns = 0;
again:
    Noisy repeated(turns);
    {
        Noisy inner(7);
        if (turns++ == 0) goto again;
        goto done;
    }
done:
    printf("done ");
}
struct Countdown {
    Noisy item;
    explicit operator bool() const { return item.id > 0; }
};

int main() {
    STEP(early(1));
    STEP(early(5));
    STEP(early(6));
    STEP(jumps());
    STEP(int left = 2; while (Countdown next{left--}) printf("turn "));
    STEP({ Noisy grid[2][2] = {{1, 2}, {3}}; });
    STEP(Noisy *many = new Noisy[3]{8, 9}; delete[] many);
    STEP(void *room = malloc(sizeof(Noisy)));
    STEP((new (room) Noisy(4))->~Noisy(), free(room));
    STEP(delete (Noisy *)nullptr);
}
