// Where the standard leaves the order open, programs still depend on g++'s.
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>

int say(int value) { return printf("%d ", value), value; }
void three(int, int, int) { puts(""); }
struct Point {
    Point(int, int) { puts(""); }
    Point &shift(int, int) { return *this; }
};
struct Pair { int a, b; };
Pair operator+(Pair a, Pair) { return a; }
Pair pair(int value) { return {say(value), 0}; }

int main() {
    three(say(1), say(2), say(3));
    Point round(say(1), say(2)), curly{say(1), say(2)};
    round.shift(say(1), say(2)).shift(say(3), say(4));
    Pair listed = {say(5), say(6)};
    printf("%d %d\n", rand() % 100, rand() % 100);
    int sum = say(1) + say(2) * say(3), items[3] = {};
    items[say(0)] = say(1);
    items[say(2)] += say(4);
    pair(7) + pair(8);
    std::cout << say(1) << say(2) << sum << listed.b << '\n';
    int at = 1, total = 5;
    items[at++] = at;
    total += total++;
    std::cout << items[1] << total << '\n';
    std::map<int, int> ranks;
    ranks[7] = ranks.size();
    std::cout << ranks[7] << '\n';
}
