// A copy counts bytes
//
// `cudaMemcpy` does not know the type that it copies. Given `N`, it moves `N` bytes, a quarter of the
// floats, and succeeds. The rest of the buffer keeps whatever it held.
//
// The size is the count times the size of one element.
#include <stdio.h>
#define N 256

__global__ void twice(float *v) { v[threadIdx.x] *= 2; }

int main() {
    float host[N], *gpu;
    for (int i = 0; i < N; i++) host[i] = i;
    cudaMalloc(&gpu, N * sizeof(float));
#if FIXED
    cudaMemcpy(gpu, host, N * sizeof(float),
               cudaMemcpyHostToDevice);
#else
    cudaMemcpy(gpu, host, N, cudaMemcpyHostToDevice);
#endif
    twice<<<1, N>>>(gpu);
    cudaMemcpy(host, gpu, sizeof(host), cudaMemcpyDeviceToHost);
    printf("2 x %d = %g\n", N - 1, host[N - 1]);
    cudaFree(gpu);
}
