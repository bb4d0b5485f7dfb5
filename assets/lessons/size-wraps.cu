// A size that wraps in 32 bits
//
// `side * side` is computed as an `unsigned int` before it is widened. 65,537 squared is just over
// 2^32, so it wraps to 131,073, and `cudaMalloc` succeeds with 128 KiB where 4 GiB were meant.
//
// Widening one operand first makes the whole product 64 bits wide.
#include <stdio.h>
#define SIDE 65537

int main() {
    unsigned side = SIDE;
#if FIXED
    size_t bytes = (size_t)side * side;
#else
    size_t bytes = side * side;
#endif
    char *board = NULL;
    cudaError_t e = cudaMalloc(&board, bytes);
    printf("%zu B: %s\n", bytes, cudaGetErrorName(e));
    cudaFree(board);
}
