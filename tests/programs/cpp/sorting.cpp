// Equal elements come out in the order that libstdc++ gives, after as many comparisons.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>
using namespace std;

struct Item {
    int key, name;
};
int comparisons;
bool before(const Item &a, const Item &b) { return comparisons++, a.key < b.key; }

void show(const char *what, const vector<Item> &items, bool counts = true) {
    unsigned digest = 0;
    for (const Item &item : items) digest = digest * 31 + item.name;
    printf("%s %zu: %u after %d\n", what, items.size(), digest, counts ? comparisons : 0);
    comparisons = 0;
}

int main() {
    for (int count : {0, 1, 2, 5, 16, 17, 100, 700}) {
        vector<Item> items(count), v;
        for (int i = 0; i < count; i++) items[i] = {rand() % (count / 3 + 1), i};
        v = items, sort(v.begin(), v.end(), before), show("sort", v);
        v = items, stable_sort(v.begin(), v.end(), before), show("stable_sort", v, false);
        v = items, partial_sort(v.begin(), v.begin() + (count + 1) / 2, v.end(), before), show("partial", v);
        v = items, nth_element(v.begin(), v.begin() + count / 2, v.end(), before), show("nth_element", v);
        v = items, make_heap(v.begin(), v.end(), before), show("make_heap", v);
        sort_heap(v.begin(), v.end(), before), show("sort_heap", v);
        auto is_odd = [](Item item) { return item.key % 2; };
        v = items, partition(v.begin(), v.end(), is_odd), show("partition", v);
        v = items, stable_partition(v.begin(), v.end(), is_odd), show("stable_partition", v);
    }
}
