// A card's fast sine is only close to the model's.
__global__ void wave(float *v) { v[threadIdx.x] = 2 + __sinf(threadIdx.x * 0.01f); }

int main() {
    float *v;
    cudaMalloc(&v, 256 * sizeof *v);
    wave<<<1, 256>>>(v);
    cudaFree(v);
}
