#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, __LINE__)
void check(cudaError_t error, int line) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(error));
    exit(1);
}

// Times the statement that follows. It runs twice, and the first run is the warm-up.
#define TIME(ms) for (int run = 0; run < 2 && start(); ms = stop(), run++)
cudaEvent_t before, after;

int start() {
    CHECK(cudaEventCreate(&before));
    CHECK(cudaEventCreate(&after));
    CHECK(cudaEventRecord(before, 0));
    return 1;
}

float stop() {
    float ms;
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(after, 0));
    CHECK(cudaEventSynchronize(after));
    CHECK(cudaEventElapsedTime(&ms, before, after));
    CHECK(cudaEventDestroy(before));
    CHECK(cudaEventDestroy(after));
    return ms;
}

enum Memory { PAGEABLE, PINNED, WRITE_COMBINED, REGISTERED };
const char *NAMES[] = {"pageable", "pinned", "write-combined", "registered"};

char *host_alloc(Memory memory, size_t bytes) {
    char *host;
    if (memory == PINNED) CHECK(cudaHostAlloc(&host, bytes, cudaHostAllocMapped));
    else if (memory == WRITE_COMBINED) CHECK(cudaHostAlloc(&host, bytes, cudaHostAllocMapped | cudaHostAllocWriteCombined));
    else host = (char *)malloc(bytes);
    memset(host, 0, bytes);
    if (memory == REGISTERED) CHECK(cudaHostRegister(host, bytes, cudaHostRegisterMapped));
    return host;
}

void host_free(Memory memory, char *host) {
    if (memory == REGISTERED) CHECK(cudaHostUnregister(host));
    if (memory == PINNED || memory == WRITE_COMBINED) CHECK(cudaFreeHost(host));
    else free(host);
}
