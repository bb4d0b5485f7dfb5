#include <chrono>
#include <cstdio>
int main() {
    std::chrono::duration<float, std::chrono::microseconds::period> d(1);
    printf("%g\n", d.count());
}
