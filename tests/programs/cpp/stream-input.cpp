#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

template <class T> void read_each(initializer_list<const char *> texts) {
    for (const char *text : texts) {
        istringstream in(text);
        T value = 77;
        in >> value;
        cout << '"' << text << "\" " << value << ' ' << in.fail() << in.eof();
        in.clear();
        cout << ' ' << in.tellg() << '\n';
    }
}

struct Size {
    int width, height;
};
istream &operator>>(istream &in, Size &size) {
    char by;
    return in >> size.width >> by >> size.height;
}

int main() {
    read_each<int>({"12", " -3 ", "+4x", "x", "", "-", "3000000000", "-3000000000", "1.5", "010", "0x1f"});
    read_each<unsigned short>({"-1", "65536"});
    read_each<double>({"1.5e3", ".5.", "1e", "-.", "1e999", "inf", "2,5"});
    read_each<bool>({"0", "2", "true"});

    stringstream both;
    both << "640x480 ff" << ' ' << 2.5 << "\nfirst,second,,last\n\ntail";
    Size size;
    int bits;
    float ratio;
    both >> size >> hex >> bits >> ratio >> ws;
    cout << size.width * size.height << ' ' << bits << ' ' << ratio << ' ' << (char)both.peek() << '\n';
    for (string line; getline(both, line);) {
        stringstream fields(line);
        for (string field; getline(fields, field, ',');) cout << '[' << field << ']';
        cout << both.eof() << '\n';
    }
    both.clear();
    both.str("one two three");
    char word[8], line[4];
    both >> setw(3) >> word;
    both.ignore(100, ' ').getline(line, sizeof line);
    cout << word << line << both.gcount() << !both << '\n';
    both.clear();
    both.seekg(-2, ios::end);
    cout << (char)both.get() << (char)both.unget().get() << (char)both.get() << both.get() << '\n';

    istringstream numbers("1 2 3 x");
    vector<int> all{istream_iterator<int>(numbers), istream_iterator<int>()};
    string first;
    istringstream("alpha beta") >> first;
    cout << all.size() << first << (bool)(cin >> bits) << cin.eof() << bits << '\n';
}
