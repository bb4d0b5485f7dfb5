#include <bitset>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <sstream>
using namespace std;

enum Colour { Red = 3 };
struct Point {
    double x, y;
    friend ostream &operator<<(ostream &out, const Point &p) {
        return out << '(' << p.x << ' ' << p.y << ')';
    }
};
ostream &tab(ostream &out) { return out << '\t'; }

void print(ostream &out) {
    out << 1 << ' ' << -2L << ' ' << ULLONG_MAX << ' ' << (short)-4 << ' ' << (uint8_t)65 << Red << true
        << endl;
    out << 1.0 << ' ' << 0.1f << ' ' << 1e6 << ' ' << 123456789.0 << ' ' << 1e-5 << ' ' << -INFINITY << endl;
    out << setw(6) << 42 << left << setw(6) << "ab" << '|' << setfill('*') << setw(4) << 'c' << internal
        << setw(6) << -7 << right << setw(7) << string("xyz") << setfill(' ') << tab << Point{1, 2.5} << endl;
    out << hex << 255 << ' ' << -1 << ' ' << (short)-1 << ' ' << showbase << uppercase << 255 << ' ' << 0
        << ' ' << oct << 8 << dec << noshowbase << nouppercase << ' ' << showpos << 5 << 5u << 0.5
        << noshowpos << endl;
    ios_base::fmtflags saved = out.flags();
    out << fixed << setprecision(2) << 3.14159 << ' ' << setw(9) << 1e3 << ' ' << scientific << 1234.5 << ' '
        << uppercase << 0.001 << ' ' << hexfloat << 1.5 << endl;
    out.flags(saved);
    out << 1234.5 << ' ' << showpoint << setprecision(4) << 2.0 << ' ' << 1000.0 << noshowpoint << ' '
        << setprecision(0) << 25.0 << ' ' << boolalpha << false << ' ' << (void *)0 << nullptr << endl;
    out.setf(ios::fixed, ios::floatfield);
    out.precision(1);
    out.width(5);
    out << 2.25 << setiosflags(ios::left) << setw(3) << 1 << resetiosflags(ios::left | ios::fixed) << '|';
    out.put('x').write("yz!", 2) << setprecision(6) << bitset<8>(37) << bitset<70>(6).flip(69).count()
                                 << endl;
    complex<double> z(1, 2);
    out << z * z << z / complex<double>(3, -1) << conj(z) + 1.0 << abs(z) << exp(z) << flush << '\n';
}

int main() {
    ios::sync_with_stdio(false);
    print(cout);
    ostringstream text;
    print(text);
    cout << text.str() << text.tellp() << endl;

    stringstream caught;
    streambuf *screen = cout.rdbuf(caught.rdbuf());
    cout << "caught " << 1;
    cout.rdbuf(screen);
    cout << caught.rdbuf() << endl;
    ostringstream overwritten("abcdef"), appended("abc", ios::ate);
    overwritten << 12;
    appended << 12;
    cout << overwritten.str() << appended.str() << endl;
}
