// Host functions take their turn between a stream's copies and kernels.
#include <cstdio>
#include <cuda_runtime.h>

struct Job { int *numbers; int total; };

__global__ void twice(int *numbers) { numbers[threadIdx.x] *= 2; }

void CUDART_CB fill(void *data) {
    for (int i = 0; i < 32; i++) ((Job *)data)->numbers[i] = i;
}

void CUDART_CB add_up(cudaStream_t, cudaError_t status, void *data) {
    Job *job = (Job *)data;
    for (int i = 0; i < 32; i++) job->total += job->numbers[i];
    printf("callback: %s\n", cudaGetErrorName(status));
}

int main() {
    Job job = {nullptr, 0};
    int *on_device;
    cudaStream_t stream;
    cudaMallocHost(&job.numbers, 32 * sizeof(int));
    cudaMalloc(&on_device, 32 * sizeof(int));
    cudaStreamCreate(&stream);
    cudaLaunchHostFunc(stream, fill, &job);
    cudaMemcpyAsync(on_device, job.numbers, 32 * sizeof(int), cudaMemcpyHostToDevice, stream);
    twice<<<1, 32, 0, stream>>>(on_device);
    cudaMemcpyAsync(job.numbers, on_device, 32 * sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaStreamAddCallback(stream, add_up, &job, 0);
    cudaStreamSynchronize(stream);
    printf("total %d\n", job.total);
    printf("with flags: %s\n", cudaGetErrorName(cudaStreamAddCallback(stream, add_up, &job, 1)));

    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, twice);
    printf("%zu %d %d\n", attributes.sharedSizeBytes, attributes.maxThreadsPerBlock,
           attributes.maxDynamicSharedSizeBytes);
    int grid, block;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, twice, 0, 200);
    printf("block %d\n", block);
    cudaStreamDestroy(stream);
    cudaFree(on_device);
    cudaFreeHost(job.numbers);
}
