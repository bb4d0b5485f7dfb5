#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>
using namespace std;

void show(const vector<int> &v) {
    printf("%zu/%zu:", v.size(), v.capacity());
    for (int x : v) printf(" %d", x);
    puts("");
}

template <class T> struct Counting {
    typedef T value_type;
    T *allocate(size_t count) {
        printf("allocate %zu\n", count);
        return (T *)malloc(count * sizeof(T));
    }
    void deallocate(T *items, size_t count) {
        printf("deallocate %zu\n", count);
        free(items);
    }
};

struct Cell {
    int weight = 5;
    float height;
};

int main() {
    vector<int> v;
    for (int i = 0; i < 9; i++) v.push_back(v.empty() ? 1 : v.back() * 2), show(v);
    v.insert(v.begin() + 2, 3, 5), show(v);
    v.insert(v.end(), {7, 8, 9, 10, 11}), show(v);
    v.erase(remove(v.begin(), v.end(), 5), v.end()), show(v);
    v.resize(2), v.resize(5), show(v);
    v.push_back(v[0]), show(v);
    show(vector<int>(3, 2));
    show(vector<int>{3, 2});
    show(vector<int>(v.rbegin(), v.rend()));
    v = {}, show(v);

    vector<vector<double>> grid(2, vector<double>(3, 0.5));
    grid[1][2] = 4;
    grid.emplace_back(1, 9.0);
    for (const auto &row : grid) printf("%g\n", accumulate(row.begin(), row.end(), 0.0));
    printf("%d %d\n", grid[0] < grid[1], grid[0] == vector<double>(3, 0.5));

    vector<float> large(1 << 24), ones(1 << 20, 1.0f);
    printf("%g %g %zu\n", large[12345678], ones.back(), sizeof large);
    vector<Cell> cells(2);
    printf("%d %g\n", cells[1].weight, cells[1].height);
    vector<short, Counting<short>> own(3);
    own.push_back(4);
    printf("%d %d\n", own[0], own[3]);
}
