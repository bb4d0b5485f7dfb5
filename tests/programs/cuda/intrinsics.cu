// Calls the rounded, the integer and the warp-wide intrinsics, and prints a digest of each one's results.
#include <cstdio>

typedef unsigned long long Word;
const int Most = 128;

__device__ Word mixed(Word seed) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15ull;
    seed = (seed ^ seed >> 31) * 0xbf58476d1ce4e5b9ull;
    return seed ^ seed >> 29;
}
__device__ Word bits(float x) { return x != x ? 1 : __float_as_uint(x); }
__device__ Word bits(double x) { return x != x ? 1 : __double_as_longlong(x); }

#define EACH_MODE(name, ...) \
    bits(name##_rn(__VA_ARGS__)), bits(name##_rz(__VA_ARGS__)), bits(name##_ru(__VA_ARGS__)), \
    bits(name##_rd(__VA_ARGS__))

__global__ void compute(Word *digests) {
    int i = threadIdx.x;
    Word u = mixed(3 * i), v = mixed(3 * i + 1), w = mixed(3 * i + 2);
    // Half of the threads have numbers of one size, and the rest of any, so that results overflow and vanish.
    bool is_wild = i % 2;
    float a = is_wild ? __uint_as_float(u) : (int)u / 1024.0f;
    float b = is_wild ? __uint_as_float(v) : i % 16 == 0 ? -a : (int)v / 65536.0f;
    float c = is_wild ? __uint_as_float(w) : (int)w;
    double x = is_wild ? __longlong_as_double(u) : (long long)u / 1024.0;
    double y = is_wild ? __longlong_as_double(v) : i % 16 == 0 ? -x : (long long)v / 65536.0;
    double z = is_wild ? __longlong_as_double(w) : (long long)w * 1e10;
    const unsigned all = 0xffffffff;
    int same;
    Word results[] = {
        EACH_MODE(__fadd, a, b), EACH_MODE(__fsub, a, b), EACH_MODE(__fmul, a, b), EACH_MODE(__fdiv, a, b),
        EACH_MODE(__fsqrt, a), EACH_MODE(__frcp, a), EACH_MODE(__fmaf, a, b, c),
        EACH_MODE(__dadd, x, y), EACH_MODE(__dmul, x, y), EACH_MODE(__ddiv, x, y), EACH_MODE(__dsqrt, x),
        EACH_MODE(__fma, x, y, z), EACH_MODE(__double2float, x), EACH_MODE(__int2float, (int)u),
        EACH_MODE(__ull2float, u), EACH_MODE(__ll2double, (long long)u),
        (Word)__float2int_rd(b), (Word)__float2uint_ru(b), (Word)__double2ll_rn(y == y ? y : 0),
        __umul64hi(u, v), (Word)__mul64hi(u, v), (Word)__mul24(u, v), __byte_perm(u, v, w & 0x7777),
        __funnelshift_l(u, v, w), __funnelshift_rc(u, v, i), __usad(u, v, w), __sad(u, v, w),
        (Word)__rhadd(u, v), (Word)__dp4a((int)u, (int)v, 7), __dp4a((unsigned)u, (unsigned)v, 7u),
        __match_any_sync(all, (int)(u % 5)), __match_all_sync(all, i / 64, &same),
        (Word)__reduce_add_sync(all, (int)u), (Word)__reduce_min_sync(all, (int)u),
        __reduce_max_sync(all, (unsigned)u), __reduce_xor_sync(all, (unsigned)u),
        __reduce_or_sync(0xffu << (i & 24), 1u << u % 32), (Word)__uni_sync(all, i < 40),
        min(i - 9, 100u), bits(max(1.5f, (double)i)), bits(sinpif(i * 0.5f) + 2), bits(cospi(i * 0.5) + 2),
    };
    for (int k = 0; k < (int)(sizeof results / sizeof(Word)); k++) {
        atomicAdd(&digests[k], mixed(results[k] + i));
    }
}

int main() {
    Word *digests, found[Most];
    cudaMalloc(&digests, sizeof found);
    cudaMemset(digests, 0, sizeof found);
    void *arguments[] = {&digests};
    cudaLaunchKernel((void *)compute, dim3(1), dim3(256), arguments, 0, 0);
    cudaMemcpy(found, digests, sizeof found, cudaMemcpyDeviceToHost);
    for (int k = 0; k < Most && found[k] != 0; k++) printf("%d: %016llx\n", k, found[k]);
    cudaFree(digests);
}
