// The last block runs past the end
//
// Rounding the grid up starts more threads than there are elements, and the spare ones write past the
// buffer. The card raises no error: those addresses are valid, and may be another buffer's.
//
// Each thread checks that its element exists before it touches it.
#include <stdio.h>
#define N 100
#define BLOCK 64

__global__ void number(int *v) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#if FIXED
    if (i >= N) return;
#endif
    v[i] = i;
}

int main() {
    int *ids;
    cudaMalloc(&ids, N * sizeof(int));
    number<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(ids);
    cudaError_t e = cudaDeviceSynchronize();
    printf("kernel: %s\n", cudaGetErrorName(e));
    cudaFree(ids);
}
