#include <bitset>
#include <deque>
#include <functional>
#include <iostream>
#include <iterator>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>
using namespace std;

constexpr string_view title = "pitch linear";
size_t words(string_view text) {
    size_t space = text.find(' ');
    return space == string_view::npos ? 1 : 1 + words(text.substr(space + 1));
}
void add_to(int &total, int a, int b) { total += a - b; }

int main() {
    string owned(title);
    string_view view = owned;
    view.remove_prefix(6);
    owned += {'!', '!'};
    char room[title.size()];
    cout << words(owned) << words("a b c") << title.substr(0, 5) << (title < owned) << (title == "pitch")
         << sizeof room << (ostringstream() << 1 << "st").str() << '\n';

    int total = 0;
    auto swapped = bind(add_to, ref(total), placeholders::_2, placeholders::_1);
    swapped(1, 10);
    function<int()> die = bind(uniform_int_distribution<>(1, 6), mt19937(3));
    cout << total << die() << die() << die() << '\n';

    vector<string> from = {"moved", "away"};
    deque<string> to(make_move_iterator(from.begin()), make_move_iterator(from.end()));
    to.insert(to.begin() + 1, {"far", "far"});
    float parts[] = {0.1f, 0.2f, 0.3f, 0.4f, 0.5f};
    cout.precision(9);
    cout << from[0].size() << to[2] << to[3] << transform_reduce(parts, parts + 5, parts, 0.0f) << ' '
         << ((bitset<6>(5) << 2) | ~bitset<6>(62)) << '\n';
    tuple<char, short, int> packed('a', 2, 3);
    cout << sizeof packed << get<short>(packed) << (char *)&get<0>(packed) - (char *)&packed << '\n';
}
