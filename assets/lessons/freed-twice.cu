// Two names for one buffer
//
// Assigning a pointer copies an address, not the bytes. After `front = back` both name one buffer,
// which is then freed twice, while nothing points to the other any more.
//
// A swap keeps one name on each buffer, so each is freed once.
#include <stdio.h>
#define N 128

__global__ void advance(int *to, const int *from) {
    to[threadIdx.x] = from[threadIdx.x] + 1;
}

int main() {
    int *front, *back;
    cudaMalloc(&front, N * sizeof(int));
    cudaMalloc(&back, N * sizeof(int));
    cudaMemset(front, 0, N * sizeof(int));
    advance<<<1, N>>>(back, front);
#if FIXED
    int *old = front;
    front = back;
    back = old;
#else
    front = back;
#endif
    printf("front: %s\n", cudaGetErrorName(cudaFree(front)));
    printf("back: %s\n", cudaGetErrorName(cudaFree(back)));
}
