__device__ unsigned found;

__global__ void search(const uint4 *data, size_t count) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    uint4 four = data[i];
    if (four.x + four.y + four.z + four.w == 42) found = 1;
}

void read_data(const uint4 *data, int passes) {
    size_t count = BYTES / sizeof(uint4) * READ_PERCENT / 100;
    for (int pass = 0; pass < passes; pass++) search<<<count / 256 + 1, 256>>>(data, count);
}

void measure(Memory memory) {
    char *host = host_alloc(memory, BYTES);
    uint4 *device, *mapped;
    CHECK(cudaMalloc(&device, BYTES));
    CHECK(cudaHostGetDevicePointer(&mapped, host, 0));  // the host's bytes, as kernels see them
    for (int passes = 1; passes <= 8; passes *= 2) {
        float in_place = 0, copied = 0;
        TIME(in_place) read_data(mapped, passes);  // zero-copy: every pass crosses the link
        TIME(copied) {
            CHECK(cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice));  // copy first, then read `device`
            read_data(device, passes);
        }
        printf("%s, %d passes: zero-copy %.2f ms, copy first %.2f ms\n", NAMES[memory], passes, in_place, copied);
    }
    CHECK(cudaFree(device));
    host_free(memory, host);
}
