// The pitch counts bytes
//
// Indexing a `float` pointer multiplies by 4, and the pitch is in bytes already. Row y lands where row
// 4y belongs, and most rows land past the end of the buffer. The card raises no error.
//
// Step to the row through a `char` pointer, then index within the row in elements.
#include <stdio.h>
#define WIDTH 100
#define HEIGHT 12

__global__ void fill(float *image, size_t pitch) {
    int x = threadIdx.x, y = blockIdx.x;
#if FIXED
    float *row = (float *)((char *)image + y * pitch);
    row[x] = y;
#else
    image[y * pitch + x] = y;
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
