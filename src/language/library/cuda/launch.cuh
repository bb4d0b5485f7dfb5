// Launching kernels, and asking about them. `Kernel` is a kernel's own type, or `void`.

// What stands between `<<<` and `>>>`.
void __launch(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = 0);

template <class Kernel>
cudaError_t cudaLaunchKernel(
    Kernel *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
    cudaStream_t stream = 0);
template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(
    Kernel *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
    cudaStream_t stream = 0);

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1 = 0,
    cudaSharedmemCarveoutMaxShared = 100
};
template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute which, int value);
template <class Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel *kernel, cudaFuncCache preference);
template <class Kernel> cudaError_t cudaFuncSetSharedMemConfig(Kernel *kernel, cudaSharedMemConfig config);

int __kernel_threads(const void *kernel);
size_t __kernel_shared_bytes(const void *kernel);
int __kernel_dynamic_shared_bytes(const void *kernel);
// A figure that only a compiler knows. It prints as "(not computed)".
int __not_computed();

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
template <class Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Kernel *kernel) {
    attributes->sharedSizeBytes = __kernel_shared_bytes((const void *)kernel);
    attributes->maxDynamicSharedSizeBytes = __kernel_dynamic_shared_bytes((const void *)kernel);
    attributes->maxThreadsPerBlock = __kernel_threads((const void *)kernel);
    attributes->constSizeBytes = __not_computed();
    attributes->localSizeBytes = __not_computed();
    attributes->numRegs = __not_computed();
    int major = __device_attribute("COMPUTE_CAPABILITY_MAJOR");
    attributes->binaryVersion = 10 * major + __device_attribute("COMPUTE_CAPABILITY_MINOR");
    attributes->ptxVersion = attributes->binaryVersion;
    return cudaSuccess;
}

// The model knows no registers, so only threads and shared memory limit the blocks on a multiprocessor.
int __resident_blocks(const void *kernel, int threads, size_t dynamic_bytes) {
    if (threads <= 0 || threads > __kernel_threads(kernel)) return 0;
    int most = __device_attribute("MAX_BLOCKS_PER_MULTIPROCESSOR");
    int by_threads = __device_attribute("MAX_THREADS_PER_MULTIPROCESSOR") / ((threads + 31) / 32 * 32);
    if (by_threads < most) most = by_threads;
    size_t bytes = dynamic_bytes + __kernel_shared_bytes(kernel);
    bytes += __device_attribute("RESERVED_SHARED_MEMORY_PER_BLOCK");
    int by_shared = bytes == 0 ? most : __device_attribute("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR") / bytes;
    return by_shared < most ? by_shared : most;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    int *blocks, Kernel kernel, int threads, size_t shared_bytes) {
    *blocks = __resident_blocks((const void *)kernel, threads, shared_bytes);
    return cudaSuccess;
}

// The largest of the block sizes that keep the most threads resident.
template <class Kernel, class SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(
    int *grid, int *block, Kernel kernel, SharedBytes shared_bytes_for, int most_threads = 0) {
    int threads = __kernel_threads((const void *)kernel);
    if (most_threads > 0 && most_threads < threads) threads = most_threads;
    int most_resident = 0;
    *grid = 0;
    *block = 0;
    for (; threads > 0; threads = (threads - 1) / 32 * 32) {
        int blocks = __resident_blocks((const void *)kernel, threads, shared_bytes_for(threads));
        if (blocks * threads > most_resident) {
            most_resident = blocks * threads;
            *grid = blocks * __device_attribute("MULTIPROCESSOR_COUNT");
            *block = threads;
        }
    }
    return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(
    int *grid, int *block, Kernel kernel, size_t shared_bytes = 0, int most_threads = 0) {
    auto always = [shared_bytes](int) { return shared_bytes; };
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, always, most_threads);
}
