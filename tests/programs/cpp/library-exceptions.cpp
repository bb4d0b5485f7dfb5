#include <array>
#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>
using namespace std;

template <class F> void attempt(F action) {
    try {
        action();
        cout << "nothing\n";
    } catch (const out_of_range &error) {
        cout << "out_of_range: " << error.what() << '\n';
    } catch (const logic_error &error) {
        cout << "logic_error: " << error.what() << '\n';
    } catch (runtime_error error) {
        cout << "runtime_error: " << error.what() << '\n';
    } catch (const exception &error) {
        cout << "exception: " << error.what() << '\n';
    }
}

struct CudaError : runtime_error {
    using runtime_error::runtime_error;
    CudaError(int code) : runtime_error("code " + to_string(code)) {}
};

int main() {
    int negative = -1;
    attempt([] { vector<int>(3).at(3); });
    attempt([&] { vector<int> v(negative); });
    attempt([&] { vector<int>().reserve(negative); });
    attempt([&] { vector<int>().resize(negative); });
    attempt([] { vector<char> v(1ul << 60); });
    attempt([] { array<int, 2>().at(5); });
    attempt([] { deque<int>(1).at(1); });
    attempt([] { string("abc").at(3); });
    attempt([] { string("abc").substr(4); });
    attempt([] { string("abc").erase(4); });
    attempt([] { string("abc").insert(4, "x"); });
    attempt([] { string("abc").replace(4, 1, "x"); });
    attempt([] { string text((const char *)nullptr); });
    attempt([] { stoi("x"); });
    attempt([] { stoi("3000000000"); });
    attempt([] { stod("1e999"); });
    attempt([] { map<int, int>().at(1); });
    attempt([] { unordered_map<int, int>().at(1); });
    attempt([] { function<void()>()(); });
    attempt([] { optional<int>().value(); });
    attempt([] { throw CudaError(2); });
    attempt([] { throw CudaError(string("worded")); });
    attempt([] { throw exception(); });
    attempt([] {
        ifstream file;
        file.exceptions(ios::failbit | ios::badbit);
        file.open("absent.txt");
    });
}
