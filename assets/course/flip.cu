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
    int sum = 0;
    for (int i = 0; i < 32 * 32; i++) sum += i * host[i];
    printf("checksum %d\n", sum);
    cudaFree(m);
}
