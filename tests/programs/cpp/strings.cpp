#include <algorithm>
#include <cctype>
#include <iostream>
#include <string>
using namespace std;

string shout(string text) {
    transform(text.begin(), text.end(), text.begin(), ::toupper);
    return text + '!';
}

int main() {
    string s = "shared memory", empty;
    cout << s.size() << ' ' << s.capacity() << ' ' << sizeof s << ' ' << (int)empty[0] << shout(s) << '\n';
    for (int i = 0; i < 3; i++) s += s, cout << s.capacity() << ' ';
    s.resize(13);
    s.insert(0, "[").append(2, ']').replace(1, 6, "global").erase(7, 1);
    s.insert(s.begin() + 7, '_');
    s.erase(s.end() - 1);
    cout << s << ' ' << s.substr(8) << ' ' << s.substr(1, 3) << ' ' << s.front() << s.back() << '\n';
    cout << s.find("mem") << ' ' << s.find('m', 9) << ' ' << s.rfind('o') << ' ' << s.find("") << ' '
         << (s.find("none") == string::npos) << ' ' << s.find_first_of("aeiou") << ' '
         << s.find_last_of("/\\") << ' ' << s.find_first_not_of("[g") << ' ' << s.find_last_not_of(']')
         << ' ' << empty.find_last_of('x') << ' ' << s.rfind("[g", 0) << '\n';
    cout << (s < "z") << ("abc" == string("abc")) << (s != empty) << (s.compare(1, 6, "global") == 0)
         << (string("ab") < string("abc")) << ("b" > string("abc")) << string("a").compare("abc") << '\n';
    string zeros("a\0b", 3), moved = move(s);
    cout << zeros.size() << s.size() << string(3, 'x') + "y" + string(moved.rbegin(), moved.rend()) << '\n';
    moved.erase(remove(moved.begin(), moved.end(), 'o'), moved.end());
    moved.assign(moved, 1, 4);
    moved.pop_back();
    moved.erase(0);
    moved = 'c';
    cout << '<' + moved + ">\n";

    size_t length;
    cout << to_string(-42) + to_string(7u) + to_string(2.5f) + to_string(1ull << 40) + to_string('a') << ' '
         << stoi("  -17 apples", &length) << ' ' << length << ' ' << stol("ff", nullptr, 16) << ' '
         << stod("1e-3x") << ' ' << stof("0.1") << ' ' << stoull("18446744073709551615") << '\n';
}
