// Where a temporary lives on, a copy is left out, or an explicit conversion makes an object.
#include <cstdio>
#include "noisy.h"

struct Keeper { const Noisy &kept; };
Noisy enclosed() {
    Noisy made(2);
    return (made);
}
struct Whole { Whole(int value) : value(value) {} int value; };
struct Real {
    float value;
    explicit operator Whole() const { return Whole((int)value); }
};
template <class T> int bytes() { return sizeof(T); }

int main() {
    STEP({ Keeper keeper{Noisy(1)}; printf("kept "); });
    STEP({ Noisy got = enclosed(); });
    decltype(&bytes<char>) table[] = {&bytes<char>, &bytes<double>};
    printf("%d %d\n", static_cast<Whole>(Real{2.5f}).value, table[1]());
}
