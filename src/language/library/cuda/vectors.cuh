// The vector types, such as float4, and dim3.

#define __VECTORS(name, T, align2, align4) \
    struct name##1 { T x; }; \
    struct alignas(align2) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct alignas(align4) name##4 { T x, y, z, w; }; \
    name##1 make_##name##1(T x) { return {x}; } \
    name##2 make_##name##2(T x, T y) { return {x, y}; } \
    name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(char, signed char, 2, 4)
__VECTORS(uchar, unsigned char, 2, 4)
__VECTORS(short, short, 4, 8)
__VECTORS(ushort, unsigned short, 4, 8)
__VECTORS(int, int, 8, 16)
__VECTORS(uint, unsigned, 8, 16)
__VECTORS(long, long, 16, 16)
__VECTORS(ulong, unsigned long, 16, 16)
__VECTORS(longlong, long long, 16, 16)
__VECTORS(ulonglong, unsigned long long, 16, 16)
__VECTORS(float, float, 8, 16)
__VECTORS(double, double, 16, 16)

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 sides) : x(sides.x), y(sides.y), z(sides.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
