#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <set>
#include <string>
using namespace std;

int main() {
    map<string, int> counts;
    for (const char *word : {"to", "be", "or", "not", "to", "be"}) counts[word]++;
    for (const auto &[word, count] : counts) cout << word << '=' << count << ' ';
    cout << counts.count("or") << counts.count("nor") << counts.insert({"or", 9}).second << '\n';
    counts.insert(make_pair("question", 1));
    counts.emplace("is", 3);
    counts.insert_or_assign("be", 7);
    counts.erase(counts.find("not"));
    for (map<string, int>::const_reverse_iterator at = counts.rbegin(); at != counts.rend(); ++at)
        cout << at->first << at->second << ' ';
    cout << counts.lower_bound("p")->first << counts.upper_bound("be")->first << counts.at("is") << '\n';

    set<int, greater<int>> numbers = {4, 1, 4, 9};
    long check = 0;
    for (int i = 0; i < 3000; i++) {
        if (rand() % 3) numbers.insert(rand() % 200);
        else check += numbers.erase(rand() % 200);
        check += *numbers.begin() * numbers.size();
    }
    for (auto at = numbers.begin(); at != numbers.end();) at = *at % 7 ? numbers.erase(at) : next(at);
    for (int number : numbers) cout << number << ' ';
    cout << check << '\n';

    multimap<int, char> twins = {{2, 'a'}, {1, 'b'}, {2, 'c'}};
    twins.insert(pair<int, char>(2, 'd'));
    auto range = twins.equal_range(2);
    for (auto at = range.first; at != range.second; ++at) cout << at->second;
    multiset<int> bag{3, 1, 3};
    cout << twins.count(2) << bag.erase(3) << bag.size() << '\n';

    auto by_length = [](const string &a, const string &b) { return a.size() < b.size(); };
    set<string, decltype(by_length)> lengths(by_length);
    lengths.insert({"ccc", "a", "b"});
    map<pair<int, int>, set<int>> nested;
    nested[{1, 2}].insert(3);
    auto other = nested;
    cout << lengths.size() << (other == nested);
    other[{0, 0}];
    cout << (other < nested) << '\n';
}
