// Computes in half precision and bfloat16, and prints a digest of the bits of each operation's results.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

const int Count = 256, Operations = 24;

__device__ float input(unsigned seed) {
    seed = seed * 2654435761u + 12345;
    seed ^= seed >> 15;
    seed *= 2246822519u;
    // From far below the smallest half to above the largest.
    return __uint_as_float((seed & 0x807fffff) | (100 + seed / 7 % 45) << 23);
}

__device__ unsigned bits(__half a) { return __hisnan(a) ? 1 : __half_as_ushort(a); }
__device__ unsigned bits(__nv_bfloat16 a) { return __hisnan(a) ? 1 : __bfloat16_as_ushort(a); }
__device__ unsigned bits(__half2 a) { return bits(a.x) << 16 | bits(a.y); }

__global__ void compute(unsigned *digests, half *total) {
    int i = threadIdx.x;
    float x = input(3 * i), y = input(3 * i + 1), z = input(3 * i + 2);
    half a = x, b = __float2half(y), c(z);
    half2 pair = __floats2half2_rn(x, y), other = __halves2half2(c, a);
    nv_bfloat16 p = __float2bfloat16(x), q = __float2bfloat16(y);
    unsigned results[Operations] = {
        bits(a), bits(__float2half_rz(x)), bits(__float2half_ru(x)), bits(__float2half_rd(x)),
        bits(__double2half(1 + 1.0 / 2048 + i * 1e-12)), bits(__int2half_rn(i * 37 + 2000)),
        bits(a + b), bits(a - c), bits(__hmul(b, c)), bits(__hfma(a, b, c)), bits(__hmax(a, b)), bits(-a),
        (unsigned)(a < b) + 2 * __hge(b, c), (unsigned)__half2int_rn(__hmin(a, half(9999))),
        bits(__hadd2(pair, other)), bits(__hfma2(pair, other, pair)), bits(__lowhigh2highlow(pair)),
        bits(__shfl_xor_sync(0xffffffff, pair, 5)), __float_as_uint(__high2float(pair)),
        bits(p), bits(__float2bfloat16_rz(x)), bits(p + q), bits(__hmul(q, q)), bits(hfloor(a)),
    };
    for (int k = 0; k < Operations; k++) atomicAdd(&digests[k], results[k] * (2 * i + 1));
    atomicAdd(total, half(i % 4));
}

int main() {
    unsigned *digests, found[Operations];
    half *total, sum = 0.5f;
    cudaMalloc(&digests, sizeof found);
    cudaMalloc(&total, sizeof sum);
    cudaMemset(digests, 0, sizeof found);
    cudaMemcpy(total, &sum, sizeof sum, cudaMemcpyHostToDevice);
    compute<<<1, Count>>>(digests, total);
    cudaMemcpy(found, digests, sizeof found, cudaMemcpyDeviceToHost);
    cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
    for (int k = 0; k < Operations; k++) printf("%d: %08x\n", k, found[k]);
    printf("%g %g %g\n", __half2float(sum), (float)half(0.1f), (float)(half(2048) + half(1)));
    printf("%zu %zu %zu\n", sizeof(half), sizeof(half2), alignof(half2));
    cudaFree(digests);
    cudaFree(total);
}
