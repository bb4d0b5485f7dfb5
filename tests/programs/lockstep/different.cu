// The barrier is missing. In the model each thread sees what its neighbour added; a warp's lanes do not.
__global__ void scan(int *sums) {
    __shared__ int part[32];
    part[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x > 0) part[threadIdx.x] += part[threadIdx.x - 1];
    sums[threadIdx.x] = part[threadIdx.x];
}

int main() {
    int *sums;
    cudaMalloc(&sums, 32 * sizeof *sums);
    scan<<<1, 32>>>(sums);
    cudaFree(sums);
}
