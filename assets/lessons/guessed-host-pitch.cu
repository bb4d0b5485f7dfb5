// A guessed host pitch
//
// Each side of a 2D copy has its own pitch. The host array has no padding, so with the device's pitch
// its rows land too far apart and run off the end. The driver cannot see that, and says success.
//
// The pitch of a plain array is the size of one row. The copy drops the padding on the way.
#include <stdio.h>
#define WIDTH 100
#define HEIGHT 8

int image[HEIGHT][WIDTH];

__global__ void fill(char *base, size_t pitch) {
    int *row = (int *)(base + blockIdx.x * pitch);
    row[threadIdx.x] = 1000 * blockIdx.x + threadIdx.x;
}

int main() {
    int *gpu;
    size_t pitch, width = WIDTH * sizeof(int);
    cudaMallocPitch(&gpu, &pitch, width, HEIGHT);
    fill<<<HEIGHT, WIDTH>>>((char *)gpu, pitch);
#if FIXED
    size_t hostPitch = sizeof(image[0]);
#else
    size_t hostPitch = pitch;
#endif
    cudaError_t e = cudaMemcpy2D(image, hostPitch, gpu, pitch,
        width, HEIGHT, cudaMemcpyDeviceToHost);
    printf("copy: %s\n", cudaGetErrorName(e));
    printf("row 1 starts with %d\n", image[1][0]);
    cudaFree(gpu);
}
