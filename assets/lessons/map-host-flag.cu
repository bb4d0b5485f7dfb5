// What cudaDeviceMapHost does
//
// Early CUDA needed this flag before any pinned memory could be mapped. It never mapped anything by
// itself: the buffer is still pageable, and on most machines a kernel that touches it faults.
//
// Pinned memory is what matters. With unified addressing the runtime sets the flag for you, as the
// output shows, and every pinned buffer is mapped at its host address.
#include <stdio.h>
#include <stdlib.h>
#define N 256

__global__ void mark(int *v) { v[threadIdx.x] = 7; }

int main() {
#if FIXED
    int *values;
    cudaMallocHost(&values, N * sizeof(int));
#else
    cudaSetDeviceFlags(cudaDeviceMapHost);
    int *values = (int *)malloc(N * sizeof(int));
#endif
    unsigned flags = 0;
    cudaGetDeviceFlags(&flags);
    printf("flag set: %d\n", (flags & cudaDeviceMapHost) != 0);
    mark<<<1, N>>>(values);
    cudaError_t e = cudaDeviceSynchronize();
    printf("kernel: %s\n", cudaGetErrorName(e));
#if FIXED
    cudaFreeHost(values);
#else
    free(values);
#endif
}
