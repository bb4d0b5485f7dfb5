// A memset sets bytes
//
// `cudaMemset` repeats one byte. Four bytes of 1 make the int `0x01010101`, which is 16,843,009.
//
// A kernel stores whole ints. Keep `cudaMemset` for values whose bytes are all alike, such as 0 and -1.
#include <stdio.h>
#define N 64

#if FIXED
__global__ void fill(int *v, int value) {
    v[threadIdx.x] = value;
}

#endif
int main() {
    int *weights, host[N];
    cudaMalloc(&weights, N * sizeof(int));
#if FIXED
    fill<<<1, N>>>(weights, 1);
#else
    cudaMemset(weights, 1, N * sizeof(int));
#endif
    cudaMemcpy(host, weights, sizeof(host),
               cudaMemcpyDeviceToHost);
    printf("first weight: %d\n", host[0]);
    cudaFree(weights);
}
