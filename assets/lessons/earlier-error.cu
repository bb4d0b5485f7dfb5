// An error from an earlier call
//
// The only call that is checked fails, yet nothing is wrong with it. The kernel before it faulted,
// nobody looked, and from then on every call in this process returns the kernel's error.
//
// The kernel gets a buffer, and its result is checked at the first synchronise, which is where a fault
// would show. The pinned allocation is unchanged, and succeeds.
#include <stdio.h>
#define N 128

__global__ void count(int *v) { v[threadIdx.x] = threadIdx.x; }

int main() {
    int *counts = NULL, *staging = NULL;
#if FIXED
    cudaMalloc(&counts, N * sizeof(int));
#endif
    count<<<1, N>>>(counts);
#if FIXED
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
#else
    cudaDeviceSynchronize();
#endif

    cudaError_t e = cudaMallocHost(&staging, N * sizeof(int));
    printf("cudaMallocHost: %s\n", cudaGetErrorName(e));
    if (e != cudaSuccess) return 1;
    cudaFreeHost(staging);
    cudaFree(counts);
}
