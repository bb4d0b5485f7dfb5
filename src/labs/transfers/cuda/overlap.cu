__global__ void compute(unsigned *words, size_t count, unsigned factor) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    unsigned word = words[i];
    for (int round = 0; round < 10 * KERNEL_PERCENT; round++) word = word * factor + 1;
    words[i] = word;
}

void measure(Memory memory) {
    char *in = host_alloc(memory, BYTES), *out = host_alloc(memory, BYTES), *device;
    cudaStream_t streams[8];
    CHECK(cudaMalloc(&device, BYTES));
    for (int s = 0; s < 8; s++) CHECK(cudaStreamCreate(&streams[s]));
    for (int count = 1; count <= 8; count *= 2) {
        size_t words = BYTES / 4 / count, chunk = 4 * words;
        float ms = 0;
        TIME(ms) for (int s = 0; s < count; s++) {
            size_t at = s * chunk;
            CHECK(cudaMemcpyAsync(device + at, in + at, chunk, cudaMemcpyHostToDevice, streams[s]));  // upload
            compute<<<words / 256 + 1, 256, 0, streams[s]>>>((unsigned *)(device + at), words, 1);  // kernel
            CHECK(cudaMemcpyAsync(out + at, device + at, chunk, cudaMemcpyDeviceToHost, streams[s]));  // download
        }
        printf("%s, %d streams: %.2f ms\n", NAMES[memory], count, ms);
    }
    for (int s = 0; s < 8; s++) CHECK(cudaStreamDestroy(streams[s]));
    CHECK(cudaFree(device));
    host_free(memory, in);
    host_free(memory, out);
}
