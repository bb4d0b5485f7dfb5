#include <array>
#include <cstdint>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
using namespace std;

tuple<int, double, string> measure() { return {1, 2.5, "ms"}; }
optional<int> half(int x) { return x % 2 ? nullopt : optional<int>(x / 2); }
enum class Small : uint8_t {};

template <class T> void limits() {
    typedef numeric_limits<T> L;
    cout << +L::min() << ' ' << +L::max() << ' ' << +L::lowest() << ' ' << +L::epsilon() << ' ' << L::digits
         << ' ' << L::digits10 << ' ' << L::is_signed << +L::infinity() << '\n';
}
template <class T> void traits() {
    cout
        << is_integral<T>::value
        << is_floating_point_v<
               T> << is_signed_v<T> << is_pointer_v<T> << is_array_v<T> << is_const_v<T> << is_reference_v<T> << is_class_v<T> << is_enum_v<T> << is_same_v<decay_t<T>, T> << is_convertible_v<T, long> << is_trivially_copyable_v<T> << is_copy_constructible_v<T> << '\n';
}
template <size_t... I> size_t total(index_sequence<I...>) { return (I + ... + 0); }

int main() {
    auto [count, time, unit] = measure();
    int a = 1, b = 2;
    tie(a, b) = make_tuple(b, a + 10);
    tie(ignore, time, unit) = make_tuple(0, 7, "s");
    tie(count, ignore) = make_pair(8, 9);
    auto all = measure();
    get<0>(all)++;
    cout << a << b << count << time << unit << get<0>(all) << get<2>(measure()) << (measure() < all)
         << (tie(a, b) == make_tuple(2, 11)) << tuple_size<decltype(all)>::value
         << apply([](int x, int y) { return x * y; }, make_pair(6, 7)) << total(make_index_sequence<5>())
         << '\n';
    pair<string, long> p = make_pair("x", 1), q;
    swap(p, q);
    auto [x, y] = array<int, 2>{3, 4};
    cout << q.first << p.second << (p < q) << exchange(a, 5) << a << x + y << '\n';
    cout << half(8).value() << half(3).value_or(-1) << (half(2) == 1) << (half(1) != nullopt) << '\n';

    limits<bool>(), limits<char>(), limits<unsigned short>(), limits<int>(), limits<size_t>();
    limits<long long>(), limits<float>(), limits<double>();
    traits<const int>(), traits<float &>(), traits<char *const>(), traits<int[2]>(), traits<Small>();
    traits<string>();
    cout << is_same_v<common_type_t<char, long, float>,
                      float> << is_same_v<make_unsigned_t<long>, size_t> << sizeof(underlying_type_t<Small>)
         << sizeof(conditional_t<false, char, short>) << '\n';
}
