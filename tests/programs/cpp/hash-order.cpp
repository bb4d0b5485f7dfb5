#include <cstdlib>
#include <iostream>
#include <string>
#include <unordered_map>
#include <unordered_set>
using namespace std;

template <class Set> void show(const Set &items) {
    cout << items.bucket_count() << ':';
    for (const auto &item : items) cout << ' ' << item;
    cout << '\n';
}

struct Point {
    int x, y;
    bool operator==(const Point &other) const { return x == other.x && y == other.y; }
};
namespace std {
template <> struct hash<Point> {
    size_t operator()(const Point &p) const { return hash<int>()(p.x) * 31 + p.y; }
};
}

int main() {
    unordered_set<int> numbers;
    show(numbers);
    for (int i = 0; i < 90; i++) {
        numbers.insert(rand() % 300 - 50);
        if (i % 3 == 0) numbers.erase(rand() % 300);
        if (i % 12 == 0) show(numbers);
    }
    unordered_set<int> copy = numbers;
    copy.insert({1000, 2000});
    show(copy);
    copy = {5, 132, 259, 6};
    show(copy);
    copy.rehash(0);
    show(copy);
    copy.reserve(1000);
    show(copy);
    show(unordered_set<int>{1, 14, 2, 27, 3});
    show(unordered_set<int>(numbers.begin(), numbers.end()));
    show(unordered_set<double>{0.5, -0.0, 3.25, 1e9});
    unordered_set<char> letters(3);
    for (char c : string("memory")) letters.insert(c), show(letters);

    unordered_map<string, int> lengths;
    for (string word : {"", "a", "kernel", "exactly8", "shared memory bank", "grid", "warp", "a"})
        lengths[word] += word.size();
    for (auto &entry : lengths) cout << entry.first << '=' << entry.second << ' ';
    cout << hash<string>()("exactly8") << ' ' << hash<float>()(1.5f) << '\n';
    unordered_map<Point, int> places = {{{1, 2}, 3}, {{4, 5}, 6}};
    cout << places.at({4, 5}) << places.count({2, 1}) << (places == places) << '\n';
}
