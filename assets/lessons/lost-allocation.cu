// The lost allocation
//
// C passes arguments by value. `reserve` gets a copy of `samples`, the allocator stores the address in
// that copy, and the copy ends when `reserve` returns. The buffer exists, but `main` still holds
// `NULL`.
//
// `reserve` now gets the address of `samples`, so the allocator writes to `main`'s own variable. This
// is why every CUDA allocator takes a pointer to a pointer.
#include <stdio.h>
#define N 256

__global__ void twice(float *v) { v[threadIdx.x] *= 2; }

#if FIXED
void reserve(float **out, size_t bytes) {
    cudaHostAlloc(out, bytes, cudaHostAllocMapped);
#else
void reserve(float *out, size_t bytes) {
    cudaHostAlloc(&out, bytes, cudaHostAllocMapped);
#endif
}

int main() {
    float *samples = NULL;
#if FIXED
    reserve(&samples, N * sizeof(float));
#else
    reserve(samples, N * sizeof(float));
#endif
    for (int i = 0; i < N; i++) samples[i] = i;
    twice<<<1, N>>>(samples);
    cudaDeviceSynchronize();
    printf("last sample: %g\n", samples[N - 1]);
    cudaFreeHost(samples);
}
