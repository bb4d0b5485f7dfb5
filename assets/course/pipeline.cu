#include <stdio.h>
#define N 128
__global__ void twice(int *v) { v[threadIdx.x] *= 2; }
int main() {
    int *in, *out, *gpu, bytes = N * sizeof(int);
    cudaMallocHost(&in, bytes);
    cudaMallocHost(&out, bytes);
    cudaMalloc(&gpu, bytes);
    for (int i = 0; i < N; i++) in[i] = i;
    cudaStream_t up, work;
    cudaStreamCreate(&up);
    cudaStreamCreate(&work);
    cudaMemcpyAsync(gpu, in, bytes, cudaMemcpyDefault, up);
    twice<<<1, N, 0, work>>>(gpu);
    cudaMemcpyAsync(out, gpu, bytes, cudaMemcpyDefault, work);
    cudaDeviceSynchronize();
    int total = 0;
    for (int i = 0; i < N; i++) total += out[i];
    printf("total: %d\n", total);
    cudaFree(gpu);
    cudaFreeHost(in);
    cudaFreeHost(out);
}
