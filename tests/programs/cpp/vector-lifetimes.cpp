#include <vector>
#include "noisy.h"

template <class T> void exercise() {
    STEP(std::vector<T> v);
    STEP(v.push_back(T(1)));
    STEP(v.emplace_back(2));
    STEP(T three(3));
    STEP(v.push_back(three));
    STEP(v.insert(v.begin(), three));
    STEP(v.insert(v.begin() + 1, T(4)));
    STEP(v.insert(v.begin() + 2, T(5)));
    STEP(v.emplace(v.begin(), 6));
    STEP(v.erase(v.begin() + 1, v.begin() + 3));
    STEP(v.insert(v.begin() + 1, 2, three));
    STEP(v.resize(3));
    STEP(v.insert(v.begin() + 2, 3, three));
    STEP(v.resize(9));
    STEP(v.resize(2));
    STEP(v.resize(3, three));
    STEP(v.shrink_to_fit());
    STEP(v.resize(4, three));
    STEP(v.reserve(12));
    STEP(std::vector<T> w = {7, 8});
    STEP(v.insert(v.begin() + 1, w.begin(), w.end()));
    STEP(v.insert(v.end() - 1, w.begin(), w.end()));
    STEP(w.insert(w.begin() + 1, v.begin(), v.begin() + 2));
    STEP(v = w);
    STEP(w.pop_back());
    STEP(w = v);
    STEP(w.assign(2, three));
    STEP(w.assign(6, three));
    STEP(v = std::move(w));
    STEP(w = v);
    STEP(v.clear());
    STEP(std::vector<T> filled(2, three), empty(2));
    printf("\n%zu %zu\n", v.capacity(), w.capacity());
}

int main() {
    exercise<Noisy>();
    exercise<BasicNoisy<false>>();
}
