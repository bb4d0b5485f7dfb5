// Mapping a table of row pointers
//
// Mapping is not deep. The kernel can read the table, but each pointer in it leads to a row from
// `malloc`, which the card cannot reach on most machines.
//
// Each row is mapped too. With unified addressing a pinned row has one address on both sides, so the
// same table serves the host and the kernel.
#include <stdio.h>
#include <stdlib.h>
#define ROWS 4
#define COLS 32

__global__ void fill(int **rows) {
    rows[blockIdx.x][threadIdx.x] = blockIdx.x;
}

int main() {
    int **rows;
    cudaHostAlloc(&rows, ROWS * sizeof(int *),
                  cudaHostAllocMapped);
    for (int r = 0; r < ROWS; r++)
#if FIXED
        cudaHostAlloc(&rows[r], COLS * sizeof(int),
                      cudaHostAllocMapped);
#else
        rows[r] = (int *)malloc(COLS * sizeof(int));
#endif
    fill<<<ROWS, COLS>>>(rows);
    cudaError_t e = cudaDeviceSynchronize();
    printf("kernel: %s\n", cudaGetErrorName(e));
    if (e != cudaSuccess) return 1;
    printf("last row holds %d\n", rows[ROWS - 1][0]);
#if FIXED
    for (int r = 0; r < ROWS; r++) cudaFreeHost(rows[r]);
#else
    for (int r = 0; r < ROWS; r++) free(rows[r]);
#endif
    cudaFreeHost(rows);
}
