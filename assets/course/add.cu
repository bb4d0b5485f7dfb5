#include <stdio.h>
#define N 64
__global__ void add(int *a, const int *b) {
    a[threadIdx.x] += b[threadIdx.x];
}
int main() {
    int a[N], b[N], *gpuA, *gpuB;
    for (int i = 0; i < N; i++) { a[i] = i; b[i] = 100; }
    cudaMalloc(&gpuA, sizeof(a));
    cudaMalloc(&gpuB, sizeof(b));
    cudaMemcpy(gpuA, a, sizeof(a), cudaMemcpyHostToDevice);
    cudaMemcpy(gpuB, b, sizeof(b), cudaMemcpyHostToDevice);
    add<<<1, N>>>(gpuA, b);
    cudaMemcpy(a, gpuA, sizeof(a), cudaMemcpyDeviceToHost);
    int total = 0;
    for (int sum : a) total += sum;
    printf("total: %d\n", total);
    cudaFree(gpuA);
    cudaFree(gpuB);
}
