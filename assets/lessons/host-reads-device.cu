// The host reads a device pointer
//
// The variable `squares` lives on the host, but the address in it leads to the card's memory. The CPU
// may store that address and pass it on. Following it is a segmentation fault.
//
// `cudaMemcpy` brings the bytes across the link, after waiting for the kernel. The host then reads its
// own copy.
#include <stdio.h>
#define N 64

__global__ void square(int *out) {
    out[threadIdx.x] = threadIdx.x * threadIdx.x;
}

int main() {
    int *squares;
    cudaMalloc(&squares, N * sizeof(int));
    square<<<1, N>>>(squares);
#if FIXED
    int copy[N];
    cudaMemcpy(copy, squares, sizeof(copy),
               cudaMemcpyDeviceToHost);
    printf("last square: %d\n", copy[N - 1]);
#else
    cudaDeviceSynchronize();
    printf("last square: %d\n", squares[N - 1]);
#endif
    cudaFree(squares);
}
