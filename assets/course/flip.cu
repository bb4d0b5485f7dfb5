#include <stdio.h>
__global__ void flip(int *m) {
    __shared__ int tile[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = m[y * 32 + x];
    m[y * 32 + x] = tile[x][y];
}
int main() {
    int host[32 * 32], *m;
    for (int i = 0; i < 32 * 32; i++) host[i] = i;
    cudaMalloc(&m, sizeof(host));
    cudaMemcpy(m, host, sizeof(host), cudaMemcpyDefault);
    flip<<<1, dim3(32, 32)>>>(m);
    cudaMemcpy(host, m, sizeof(host), cudaMemcpyDefault);
    printf("row 0 ends with %d\n", host[31]);
    cudaFree(m);
}
