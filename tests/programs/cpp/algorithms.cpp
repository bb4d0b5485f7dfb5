#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <iterator>
#include <numeric>
#include <set>
#include <vector>
using namespace std;

template <class Range> void show(const Range &items) {
    copy(begin(items), end(items), ostream_iterator<double>(cout, " "));
    cout << endl;
}
bool is_even(int x) { return x % 2 == 0; }

int main() {
    int plain[8];
    iota(begin(plain), end(plain), -2);
    vector<int> v(plain, plain + size(plain)), w;
    transform(v.begin(), v.end(), back_inserter(w), [](int x) { return x * x; });
    transform(v.begin(), v.end(), w.begin(), v.begin(), plus<int>());
    show(v);
    cout << count_if(w.begin(), w.end(), is_even) << *max_element(v.begin(), v.end())
         << min_element(v.begin(), v.end()) - v.begin() << all_of(v.begin(), v.end(), is_even)
         << none_of(w.begin(), w.end(), is_even) << *find_if(w.rbegin(), w.rend(), is_even) << endl;
    auto [least, greatest] = minmax_element(w.begin(), w.begin() + 5);
    cout << least - w.begin() << greatest - w.begin() << max({3, 9, 4}) << clamp(7, 1, 5) << endl;

    sort(w.begin(), w.end());
    w.erase(unique(w.begin(), w.end()), w.end());
    show(w);
    cout << binary_search(w.begin(), w.end(), 9) << *lower_bound(w.begin(), w.end(), 5)
         << *upper_bound(w.begin(), w.end(), 9) << is_sorted(v.begin(), v.end()) << endl;
    set<int> both;
    set_intersection(w.begin(), w.end(), plain, plain + 8, inserter(both, both.begin()));
    show(both);
    vector<int> merged(w.size() + 8);
    merge(w.begin(), w.end(), plain, plain + 8, merged.begin());
    rotate(merged.begin(), merged.begin() + 3, merged.end());
    replace(merged.begin(), merged.end(), 4, 44);
    show(merged);
    cout << mismatch(w.begin(), w.end(), plain + 2).first - w.begin()
         << equal(w.begin(), w.end(), plain, plain + 8)
         << search(plain, plain + 8, w.begin(), w.begin() + 2) - plain << endl;

    array<int, 3> order = {1, 2, 3};
    while (next_permutation(order.begin(), order.end())) show(order);
    array<float, 11> parts;
    generate(parts.begin(), parts.end(), [n = 0]() mutable { return 1.0f / ++n; });
    cout.precision(9);
    cout << accumulate(parts.begin(), parts.end(), 0) << ' ' << accumulate(parts.begin(), parts.end(), 0.0f)
         << ' ' << reduce(parts.begin(), parts.end()) << ' '
         << accumulate(order.begin(), order.end(), 1, multiplies<>()) << ' '
         << inner_product(order.begin(), order.end(), plain, 0) << ' ' << gcd(12, -18) << lcm(4, 6L) << endl;
    partial_sum(plain, plain + 8, plain), show(plain);
    adjacent_difference(plain, plain + 8, plain), show(plain);
    exclusive_scan(plain, plain + 8, plain, 100), show(plain);
    fill(parts.begin(), parts.end(), 3), fill_n(parts.begin(), 2, 0.5), show(parts);
    copy_n(plain, 3, plain + 4), reverse(plain, plain + 7), show(plain);
}
