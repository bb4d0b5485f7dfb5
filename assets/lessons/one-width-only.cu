// A flat index that works at one width
//
// 128 floats fill a 512 B pitch exactly, so `y * WIDTH + x` is right by luck and every test passes.
// Move the `WIDTH` slider: once rows are padded, the same index drifts through the padding.
//
// The row's address comes from the pitch, in bytes, so the kernel is right at every width.
#include <stdio.h>
#define WIDTH 128
#define HEIGHT 12

__global__ void fill(float *image, size_t pitch) {
    int x = threadIdx.x, y = blockIdx.x;
#if FIXED
    float *row = (float *)((char *)image + y * pitch);
    row[x] = y;
#else
    image[y * WIDTH + x] = y;
#endif
}

int main() {
    float *image, host[HEIGHT][WIDTH];
    size_t pitch, width = WIDTH * sizeof(float);
    cudaMallocPitch(&image, &pitch, width, HEIGHT);
    fill<<<HEIGHT, WIDTH>>>(image, pitch);
    cudaMemcpy2D(host, width, image, pitch, width, HEIGHT,
                 cudaMemcpyDeviceToHost);
    printf("rows of %zu B, pitch %zu B\n", width, pitch);
    printf("row 1 ends with %g\n", host[1][WIDTH - 1]);
    cudaFree(image);
}
