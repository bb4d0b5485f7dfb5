#include <algorithm>
#include <iostream>
#include <vector>
using namespace std;

void show(const vector<bool> &bits) {
    for (bool bit : bits) cout << bit;
    cout << ' ' << count(bits.begin(), bits.end(), true) << '\n';
}

int main() {
    vector<bool> is_prime(30, true);
    is_prime[0] = is_prime[1] = false;
    for (size_t i = 2; i < is_prime.size(); i++)
        for (size_t j = 2 * i; is_prime[i] && j < is_prime.size(); j += i) is_prime[j] = false;
    show(is_prime);

    vector<bool> bits = {true, false, false};
    auto first = bits[0];
    bits[0].flip();
    cout << first << '\n';
    for (auto bit : bits) bit = true;
    bits.push_back(false), bits.resize(6), swap(bits[0], bits[5]), show(bits);
    sort(bits.begin(), bits.end()), show(bits);
    reverse(bits.begin(), bits.end()), fill(bits.begin(), bits.begin() + 1, false), show(bits);
    cout << (bits == vector<bool>(6)) << bits.at(1) << *bits.rbegin() << '\n';
}
