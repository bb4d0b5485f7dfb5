#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>
#include "noisy.h"

extern int constant, computed;
int seen_constant = constant;
int seen_computed = computed;
int seven() { return printf("seven "), 7; }
int constant = 6 * 7;
int computed = seven();

Noisy first(1);
namespace inner { Noisy unused(2); }
struct Registry {
    static Noisy member;
    static std::vector<std::string> &names() {
        static std::vector<std::string> all;
        return all;
    }
    Registry(const char *name) { names().push_back(name); }
    ~Registry() { std::cout << "leaving " << names().size() << ' '; }
};
Registry early("early"), late("late");
Noisy Registry::member(3);
const Noisy &extended = Noisy(4);
const std::string greeting = std::string("he") + "llo";
Noisy items[2] = {5, 6};

Noisy &lazy(int id) {
    static Noisy only(id);
    return only;
}
void never_called() { static Noisy absent(99); }
void farewell() { printf("farewell "); }

int main() {
    printf("\n%d %d %s\n", seen_constant, seen_computed, greeting.c_str());
    lazy(7), lazy(8);
    atexit(farewell);
    static Noisy last(9);
    Noisy abandoned(10);
    exit(0);
}
