#include <iostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

void print() { std::cout << '\n'; }
template <class First, class... Rest> void print(const First &first, const Rest &...rest) {
    std::cout << first << (sizeof...(rest) ? " " : "");
    print(rest...);
}
template <class... T> auto from_left(T... values) { return (... - values); }
template <class... T> auto from_right(T... values) { return (values - ...); }
template <class... T> bool all(T... values) { return (values && ...); }
template <int... N> std::vector<int> squares() { return {N * N...}; }
template <class F, class... A> auto call(F function, A &&...arguments) {
    return function(std::forward<A>(arguments)...);
}
const char *category(int &, int &&) { return "named, temporary"; }
template <class... T> size_t bytes() { return (0 + ... + sizeof(T)); }
template <class... T> void later(T... values) {
    [=] { (std::cout << ... << values) << '\n'; }();
}

template <class T> std::enable_if_t<std::is_integral<T>::value, const char *> kind(T) { return "whole"; }
template <class T, typename std::enable_if<std::is_floating_point<T>::value, int>::type = 0>
const char *kind(T) { return "real"; }
template <class T> auto length(const T &items, int) -> decltype(items.size()) { return items.size(); }
template <class T> size_t length(const T &, long) { return 1; }
template <class T, class = void> struct HasItems : std::false_type {};
template <class T> struct HasItems<T, std::void_t<typename T::value_type>> : std::true_type {};
template <class T> auto first(const T &value) {
    if constexpr (HasItems<T>::value) return first(value[0]);
    else return value;
}

int main() {
    int i = 0;
    print(1, "two", 3.5, std::string("four"));
    print(from_left(10, 3, 2), from_right(10, 3, 2), all(), all(1, 0), squares<1, 2, 3>().back());
    print(call(category, i, 2), bytes<char, double>(), bytes<>());
    later(1, '-', 2.5);
    print(kind('c'), kind(1.f), length(std::string("abc"), 0), length(7, 0));
    print(first(std::vector<std::string>{"xy"}), first(8));
}
