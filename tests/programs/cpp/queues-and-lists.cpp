#include <algorithm>
#include <deque>
#include <iostream>
#include <list>
#include <queue>
#include <stack>
#include <vector>
using namespace std;

template <class Range> void show(const Range &items) {
    for (int item : items) cout << item << ' ';
    cout << '\n';
}

struct Job {
    int priority;
    char name;
    bool operator<(const Job &other) const { return priority < other.priority; }
};

int main() {
    deque<int> d = {3, 4};
    int &kept = d.front();
    for (int i = 0; i < 3000; i++) i % 2 ? d.push_back(i) : d.push_front(-i);
    cout << kept << ' ' << d[1500] << ' ' << d.at(3001) << '\n';
    while (d.size() > 8) d.pop_front();
    d.insert(d.begin() + 6, 1);
    d.erase(d.begin() + 1, d.begin() + 3);
    sort(d.rbegin(), d.rend());
    show(d);

    list<int> l = {5, 3, 3, 8, 1}, more{2, 9};
    l.unique(), l.sort(), l.merge(more), l.remove(8), l.reverse();
    l.splice(l.begin(), l, prev(l.end()));
    show(l);

    queue<pair<int, int>> frontier;
    stack<char> letters;
    for (int i = 0; i < 3; i++) frontier.push({i, i * i}), letters.push('a' + i);
    for (; !frontier.empty(); frontier.pop(), letters.pop()) cout << frontier.front().second << letters.top();

    priority_queue<Job> jobs;
    for (int i = 0; i < 20; i++) jobs.push({i * 7 % 4, char('a' + i)});
    for (; !jobs.empty(); jobs.pop()) cout << jobs.top().name;
    priority_queue<int, vector<int>, greater<int>> least(l.begin(), l.end());
    cout << least.top() << '\n';
}
