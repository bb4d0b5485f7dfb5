void measure(Memory memory) {
    char *host = host_alloc(memory, BYTES), *plain = host_alloc(PAGEABLE, BYTES / 16), *device;
    CHECK(cudaMalloc(&device, BYTES));
    float cost = 0, upload = 0, cpu_read = 0;
    TIME(cost) host_free(memory, host_alloc(memory, BYTES));  // paid once
    TIME(upload) CHECK(cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice));  // paid on every transfer
    TIME(cpu_read) memcpy(plain, host, BYTES / 16);  // write-combined memory is not cached
    printf("%s: %.1f ms to get, fill and free, %.1f ms to upload, the CPU reads %.1f GB/s\n", NAMES[memory], cost, upload,
           BYTES / 16 / cpu_read / 1e6);
    CHECK(cudaFree(device));
    host_free(PAGEABLE, plain);
    host_free(memory, host);
}
