__device__ float found;

// A block reads a row of 2,048 floats. The pitch and the stride are in floats too.
__global__ void read_rows(const float *data, size_t pitch, size_t stride) {
    const float *row = data + blockIdx.x * pitch;  // aligned only as well as the offset and the pitch are
    float sum = 0;
    for (int k = 0; k < 8; k++) sum += row[(k * 256 + threadIdx.x) * stride];  // a warp's 32 loads go together
    if (sum == 42) found = sum;
}

void report(const float *data, size_t offset, size_t pitch, size_t stride) {
    size_t rows = (BYTES / sizeof(float) - offset) / pitch;
    if (rows == 0) return;
    float ms = 0;
    TIME(ms) read_rows<<<rows, 256>>>(data + offset, pitch, stride);  // one block for each row
    printf("offset %zu, pitch %zu, stride %zu: %.0f GB/s\n", offset, pitch, stride, rows * 2048 * sizeof(float) / ms / 1e6);
}

void measure() {
    float *data;
    CHECK(cudaMalloc(&data, BYTES));
    CHECK(cudaMemset(data, 0, BYTES));
    for (size_t stride = 1; stride <= 64; stride *= 2) report(data, 0, 2048 * stride, stride);
    for (size_t offset = 1; offset <= 32; offset *= 2) report(data, offset, 2048, 1);
    for (size_t padding = 1; padding <= 128; padding *= 2) report(data, 0, 2048 + padding, 1);
    CHECK(cudaFree(data));
}
