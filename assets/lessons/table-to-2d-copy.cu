// A float** given to a 2D copy
//
// `cudaMemcpy2D` expects one block whose rows lie a pitch apart. A `float**` is a short table of
// addresses, so the copy takes those addresses, and whatever follows them, for numbers. It succeeds.
//
// Rows that were allocated one by one are copied one by one, each to its place in the pitched buffer.
// One flat host block would be quicker still: it needs a single 2D copy.
#include <stdio.h>
#include <stdlib.h>
#define ROWS 6
#define COLS 32

int main() {
    size_t width = COLS * sizeof(float), pitch;
    float **rows = (float **)malloc(ROWS * sizeof(float *));
    for (int r = 0; r < ROWS; r++) {
        rows[r] = (float *)malloc(width);
        for (int c = 0; c < COLS; c++) rows[r][c] = 1.5f;
    }
    float *grid, first;
    cudaMallocPitch(&grid, &pitch, width, ROWS);
#if FIXED
    for (int r = 0; r < ROWS; r++)
        cudaMemcpy((char *)grid + r * pitch, rows[r], width,
                   cudaMemcpyHostToDevice);
#else
    cudaMemcpy2D(grid, pitch, rows, width, width, ROWS,
                 cudaMemcpyHostToDevice);
#endif
    cudaMemcpy(&first, grid, 4, cudaMemcpyDeviceToHost);
    printf("first value is 1.5: %d\n", first == 1.5f);
    cudaFree(grid);
    for (int r = 0; r < ROWS; r++) free(rows[r]);
    free(rows);
}
