#include <array>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <queue>
#include <set>
#include <tuple>
#include <unordered_map>
#include "noisy.h"

template <class Map> void exercise_map() {
    STEP(Map m);
    STEP(m[5]);
    STEP(m[2] = Noisy(2));
    STEP(m.insert({7, Noisy(7)}));
    STEP(m.insert({7, Noisy(8)}));
    STEP(m.insert(std::make_pair(1, Noisy(1))));
    STEP(m.insert(std::make_pair(1, Noisy(11))));
    STEP(m.emplace(3, 3));
    STEP(m.emplace(3, 13));
    STEP(m.try_emplace(3, 14));
    STEP(for (int i = 20; i < 30; i++) m.try_emplace(i, i));
    STEP(m.erase(21), m.erase(7), m.erase(2));
    STEP(Map copy = m);
    STEP(Map moved = std::move(m));
    STEP(moved.clear());
}

template <class Sequence> void exercise_sequence() {
    STEP(Sequence s(2));
    STEP(s.push_front(1), s.push_back(2), s.emplace_back(3), s.emplace_front(4));
    STEP(s.insert(std::next(s.begin()), Noisy(5)));
    STEP(s.erase(std::next(s.begin(), 2)));
    STEP(s.erase(std::next(s.begin(), 4)));
    STEP(Sequence other = s);
    STEP(s.pop_front(), s.pop_back());
    STEP(other = s);
    STEP(other.resize(1));
    STEP(other = std::move(s));
}

int main() {
    exercise_map<std::map<int, Noisy>>();
    exercise_map<std::unordered_map<int, Noisy>>();
    exercise_sequence<std::list<Noisy>>();
    exercise_sequence<std::deque<Noisy>>();
    STEP(std::set<Noisy> set = {2, 1, 2});
    STEP(set.emplace(1));
    STEP(std::priority_queue<Noisy> heap);
    STEP(heap.push(1), heap.emplace(3), heap.emplace(2));
    STEP(heap.pop());
    STEP(std::pair<Noisy, Noisy> pair(1, 2));
    STEP(std::tuple<Noisy, int, Noisy> tuple(3, 0, 4));
    STEP(auto again = tuple);
    STEP(again = std::move(tuple));
    STEP(std::optional<Noisy> maybe);
    STEP(maybe = Noisy(5));
    STEP(maybe = Noisy(6));
    STEP(maybe = std::nullopt);
    STEP(std::array<Noisy, 3> array = {7, 8});
    STEP(std::swap(array[0], array[1]));
}
