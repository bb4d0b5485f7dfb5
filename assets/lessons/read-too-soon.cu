// Reading before the copy lands
//
// A launch and `cudaMemcpyAsync` only queue their work and return. The host runs ahead, and reads a
// buffer that the copy may not have filled yet. What it prints depends on timing.
//
// `cudaStreamSynchronize` waits until everything queued on the stream has finished.
#include <stdio.h>
#define N 256

__global__ void answer(int *v) { v[threadIdx.x] = 42; }

int main() {
    int *gpu, *host;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&gpu, N * sizeof(int));
    cudaMallocHost(&host, N * sizeof(int));
    host[0] = 0;
    answer<<<1, N, 0, stream>>>(gpu);
    cudaMemcpyAsync(host, gpu, N * sizeof(int),
                    cudaMemcpyDeviceToHost, stream);
#if FIXED
    cudaStreamSynchronize(stream);
#endif
    printf("the answer is %d\n", host[0]);
    cudaFree(gpu);
    cudaFreeHost(host);
    cudaStreamDestroy(stream);
}
