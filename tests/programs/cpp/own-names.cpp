// A program may use names that the library has, where it does not include or open them.
#include <cstdio>

template <class T> struct vector { T x, y; };
struct string { int tension; };
template <class T> T max(T a, T b, T c) { return a > b ? (a > c ? a : c) : b > c ? b : c; }
void swap(int *a, int *b) { *a ^= *b, *b ^= *a, *a ^= *b; }
int count = 2, data[2] = {3, 4}, left = 5;
int read(const char *) { return 6; }
float time = 0.5f;
struct option { bool is_call; };
enum { open, close, stat };
double clock(int hours) { return hours / 12.0; }
namespace mine { int printf(int x) { return x; } }

int main() {
    vector<int> v = {count, left};
    swap(&data[0], &data[1]);
    printf("%d %d %d %d %g %d %d %g %d\n", max(v.x, v.y, 1), string{7}.tension, data[0], read(""), time,
           option{true}.is_call, stat, clock(6), mine::printf(8));
}
