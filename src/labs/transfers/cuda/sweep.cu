void measure(Memory memory) {
    char *host = host_alloc(memory, BYTES);  // malloc, cudaHostAlloc or cudaHostRegister
    char *device;
    CHECK(cudaMalloc(&device, BYTES));
    for (size_t n = 1; n <= BYTES; n *= 4) {
        float up = 0, down = 0;
        TIME(up) CHECK(cudaMemcpyAsync(device, host, n, cudaMemcpyHostToDevice));  // to the GPU
        TIME(down) CHECK(cudaMemcpyAsync(host, device, n, cudaMemcpyDeviceToHost));  // to the host
        printf("%s, %zu B: %.3f GB/s up, %.3f GB/s down\n", NAMES[memory], n, n / up / 1e6, n / down / 1e6);
    }
    CHECK(cudaFree(device));
    host_free(memory, host);
}
