// Threads take slots in whichever order they arrive.
__device__ int taken;
__global__ void enlist(int *slots) { slots[atomicAdd(&taken, 1)] = blockIdx.x * blockDim.x + threadIdx.x; }

int main() {
    int *slots;
    cudaMalloc(&slots, 64 * 256 * sizeof *slots);
    enlist<<<64, 256>>>(slots);
    cudaFree(slots);
}
