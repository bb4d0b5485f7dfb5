#include <stdio.h>
#define W 60
#define H 8
__global__ void brighten(float *image, size_t pitch) {
    float *row = image + blockIdx.x * W;
    row[threadIdx.x] += 100;
}
int main() {
    float host[H][W] = {}, *image;
    size_t pitch, width = W * sizeof(float);
    cudaMallocPitch(&image, &pitch, width, H);
    cudaMemcpy2D(image, pitch, host, width, width, H,
                 cudaMemcpyHostToDevice);
    brighten<<<H, W>>>(image, pitch);
    cudaMemcpy2D(host, width, image, pitch, width, H,
                 cudaMemcpyDeviceToHost);
    int bright = 0;
    for (auto &row : host)
        for (float pixel : row) bright += pixel == 100;
    printf("%d of %d are bright\n", bright, W * H);
    cudaFree(image);
}
