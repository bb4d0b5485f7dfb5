// Can this card map memory?
//
// `canMapHostMemory` says that kernels can reach page-locked host memory. It promises nothing for
// memory from `malloc`, which the system may move, so asking for its device address fails.
//
// `cudaHostRegister` page-locks the buffer where it lies. The call now succeeds, and the kernel works
// on host memory across the link, with no copy.
#include <stdio.h>
#include <stdlib.h>
#define N 256

__global__ void mark(int *v) { v[threadIdx.x] = 7; }

int main() {
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    printf("can map: %d\n", card.canMapHostMemory);
    if (!card.canMapHostMemory) return 1;

    int *host = (int *)calloc(N, sizeof(int)), *alias = NULL;
#if FIXED
    cudaHostRegister(host, N * sizeof(int),
                     cudaHostRegisterMapped);
#endif
    cudaError_t e = cudaHostGetDevicePointer(&alias, host, 0);
    printf("device address: %s\n", cudaGetErrorName(e));
    if (e != cudaSuccess) return 1;
    mark<<<1, N>>>(alias);
    cudaDeviceSynchronize();
    printf("first value: %d\n", host[0]);
#if FIXED
    cudaHostUnregister(host);
#endif
    free(host);
}
