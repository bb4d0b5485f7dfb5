void measure(Memory memory) {
    const cudaMemcpyKind UP = cudaMemcpyHostToDevice;
    for (size_t width = 4; width * ROWS <= BYTES && width <= 4000; width *= 10) {
        char *host = host_alloc(memory, width * ROWS), *tight, *device;
        size_t pitch;
        CHECK(cudaMalloc(&tight, width * ROWS));
        CHECK(cudaMallocPitch(&device, &pitch, width, ROWS));
        float flat = 0, pitched = 0, by_row = 0;
        TIME(flat) CHECK(cudaMemcpyAsync(tight, host, width * ROWS, UP));  // flat, into rows with no padding
        TIME(pitched) CHECK(cudaMemcpy2DAsync(device, pitch, host, width, width, ROWS, UP));  // one 2D copy
        TIME(by_row) for (size_t y = 0; y < ROWS; y++)
            CHECK(cudaMemcpyAsync(device + y * pitch, host + y * width, width, UP));  // once for each row y
        printf("%s, rows of %zu B: flat %.3f ms, 2D %.3f ms, row by row %.3f ms\n", NAMES[memory], width, flat, pitched, by_row);
        CHECK(cudaFree(device));
        CHECK(cudaFree(tight));
        host_free(memory, host);
    }
}
