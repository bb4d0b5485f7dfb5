#include <cstdint>
#include <iostream>
#include <type_traits>

enum Plain { first, second = 5, third };
enum Negative { below = -1 };
enum Wide { wide = 1L << 40 };
enum class Colour : uint8_t { Red, Green = 200, Blue };
enum class Light;
enum class Light { Red = 9 };
enum Flags { Read = 1, Write = 2 };
Flags operator|(Flags a, Flags b) { return Flags(int(a) | int(b) | 8); }
Colour &operator++(Colour &c) { return c = Colour(int(c) + 1); }
std::ostream &operator<<(std::ostream &out, Colour c) { return out << "colour " << int(c); }
struct Holder {
    enum Mode { Fast, Slow } mode = Slow;
    enum { Size = 4 };
    int items[Size];
};
template <Colour C> int code() { return static_cast<int>(C); }
typedef enum { Off, On } Switch;

int main() {
    std::cout << third << ' ' << below << ' ' << wide << ' ' << sizeof(Wide) << sizeof(Colour)
              << sizeof(Light) << sizeof(Holder) << '\n';
    std::cout
        << std::is_unsigned_v<std::underlying_type_t<
               Plain>> << std::is_same_v<decltype(+first), int> << std::is_same_v<decltype(first + 1L), long> << (first - 1 < 0)
        << '\n';
    Colour c = Colour::Green;
    std::cout << ++c << ' ' << (c > Colour::Red) << code<Colour::Blue>() << (int)Light::Red << '\n';
    std::cout << (Read | Write) << ' ' << (Read | 2) << ' ' << (Read & Write) << ' ' << Plain::second << '\n';
    switch (Holder().mode) {
    case Holder::Fast: std::cout << "fast"; break;
    case Holder::Mode::Slow: std::cout << "slow"; break;
    }
    Switch state = On;
    std::cout << !state << Colour{7} << '\n';
}
