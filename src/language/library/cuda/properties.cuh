// The device's attributes and properties: CUDA 13's, and older ones that it dropped.

// Each attribute: its number, its name in the runtime and in the driver, and its member of cudaDeviceProp.
#define __ATTRIBUTES(each) \
    each(1, MaxThreadsPerBlock, MAX_THREADS_PER_BLOCK, maxThreadsPerBlock) \
    each(2, MaxBlockDimX, MAX_BLOCK_DIM_X, maxThreadsDim[0]) \
    each(3, MaxBlockDimY, MAX_BLOCK_DIM_Y, maxThreadsDim[1]) \
    each(4, MaxBlockDimZ, MAX_BLOCK_DIM_Z, maxThreadsDim[2]) \
    each(5, MaxGridDimX, MAX_GRID_DIM_X, maxGridSize[0]) \
    each(6, MaxGridDimY, MAX_GRID_DIM_Y, maxGridSize[1]) \
    each(7, MaxGridDimZ, MAX_GRID_DIM_Z, maxGridSize[2]) \
    each(8, MaxSharedMemoryPerBlock, MAX_SHARED_MEMORY_PER_BLOCK, sharedMemPerBlock) \
    each(9, TotalConstantMemory, TOTAL_CONSTANT_MEMORY, totalConstMem) \
    each(10, WarpSize, WARP_SIZE, warpSize) \
    each(11, MaxPitch, MAX_PITCH, memPitch) \
    each(12, MaxRegistersPerBlock, MAX_REGISTERS_PER_BLOCK, regsPerBlock) \
    each(13, ClockRate, CLOCK_RATE, clockRate) \
    each(14, TextureAlignment, TEXTURE_ALIGNMENT, textureAlignment) \
    each(15, GpuOverlap, GPU_OVERLAP, deviceOverlap) \
    each(16, MultiProcessorCount, MULTIPROCESSOR_COUNT, multiProcessorCount) \
    each(17, KernelExecTimeout, KERNEL_EXEC_TIMEOUT, kernelExecTimeoutEnabled) \
    each(18, Integrated, INTEGRATED, integrated) \
    each(19, CanMapHostMemory, CAN_MAP_HOST_MEMORY, canMapHostMemory) \
    each(20, ComputeMode, COMPUTE_MODE, computeMode) \
    each(21, MaxTexture1DWidth, MAXIMUM_TEXTURE1D_WIDTH, maxTexture1D) \
    each(22, MaxTexture2DWidth, MAXIMUM_TEXTURE2D_WIDTH, maxTexture2D[0]) \
    each(23, MaxTexture2DHeight, MAXIMUM_TEXTURE2D_HEIGHT, maxTexture2D[1]) \
    each(24, MaxTexture3DWidth, MAXIMUM_TEXTURE3D_WIDTH, maxTexture3D[0]) \
    each(25, MaxTexture3DHeight, MAXIMUM_TEXTURE3D_HEIGHT, maxTexture3D[1]) \
    each(26, MaxTexture3DDepth, MAXIMUM_TEXTURE3D_DEPTH, maxTexture3D[2]) \
    each(27, MaxTexture2DLayeredWidth, MAXIMUM_TEXTURE2D_LAYERED_WIDTH, maxTexture2DLayered[0]) \
    each(28, MaxTexture2DLayeredHeight, MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, maxTexture2DLayered[1]) \
    each(29, MaxTexture2DLayeredLayers, MAXIMUM_TEXTURE2D_LAYERED_LAYERS, maxTexture2DLayered[2]) \
    each(30, SurfaceAlignment, SURFACE_ALIGNMENT, surfaceAlignment) \
    each(31, ConcurrentKernels, CONCURRENT_KERNELS, concurrentKernels) \
    each(32, EccEnabled, ECC_ENABLED, ECCEnabled) \
    each(33, PciBusId, PCI_BUS_ID, pciBusID) \
    each(34, PciDeviceId, PCI_DEVICE_ID, pciDeviceID) \
    each(35, TccDriver, TCC_DRIVER, tccDriver) \
    each(36, MemoryClockRate, MEMORY_CLOCK_RATE, memoryClockRate) \
    each(37, GlobalMemoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH, memoryBusWidth) \
    each(38, L2CacheSize, L2_CACHE_SIZE, l2CacheSize) \
    each(39, MaxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR, maxThreadsPerMultiProcessor) \
    each(40, AsyncEngineCount, ASYNC_ENGINE_COUNT, asyncEngineCount) \
    each(41, UnifiedAddressing, UNIFIED_ADDRESSING, unifiedAddressing) \
    each(42, MaxTexture1DLayeredWidth, MAXIMUM_TEXTURE1D_LAYERED_WIDTH, maxTexture1DLayered[0]) \
    each(43, MaxTexture1DLayeredLayers, MAXIMUM_TEXTURE1D_LAYERED_LAYERS, maxTexture1DLayered[1]) \
    each(50, PciDomainId, PCI_DOMAIN_ID, pciDomainID) \
    each(51, TexturePitchAlignment, TEXTURE_PITCH_ALIGNMENT, texturePitchAlignment) \
    each(69, MaxTexture1DLinearWidth, MAXIMUM_TEXTURE1D_LINEAR_WIDTH, maxTexture1DLinear) \
    each(70, MaxTexture2DLinearWidth, MAXIMUM_TEXTURE2D_LINEAR_WIDTH, maxTexture2DLinear[0]) \
    each(71, MaxTexture2DLinearHeight, MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, maxTexture2DLinear[1]) \
    each(72, MaxTexture2DLinearPitch, MAXIMUM_TEXTURE2D_LINEAR_PITCH, maxTexture2DLinear[2]) \
    each(75, ComputeCapabilityMajor, COMPUTE_CAPABILITY_MAJOR, major) \
    each(76, ComputeCapabilityMinor, COMPUTE_CAPABILITY_MINOR, minor) \
    each(78, StreamPrioritiesSupported, STREAM_PRIORITIES_SUPPORTED, streamPrioritiesSupported) \
    each(79, GlobalL1CacheSupported, GLOBAL_L1_CACHE_SUPPORTED, globalL1CacheSupported) \
    each(80, LocalL1CacheSupported, LOCAL_L1_CACHE_SUPPORTED, localL1CacheSupported) \
    each(81, MaxSharedMemoryPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, \
         sharedMemPerMultiprocessor) \
    each(82, MaxRegistersPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR, regsPerMultiprocessor) \
    each(83, ManagedMemory, MANAGED_MEMORY, managedMemory) \
    each(84, IsMultiGpuBoard, MULTI_GPU_BOARD, isMultiGpuBoard) \
    each(85, MultiGpuBoardGroupID, MULTI_GPU_BOARD_GROUP_ID, multiGpuBoardGroupID) \
    each(86, HostNativeAtomicSupported, HOST_NATIVE_ATOMIC_SUPPORTED, hostNativeAtomicSupported) \
    each(87, SingleToDoublePrecisionPerfRatio, SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, \
         singleToDoublePrecisionPerfRatio) \
    each(88, PageableMemoryAccess, PAGEABLE_MEMORY_ACCESS, pageableMemoryAccess) \
    each(89, ConcurrentManagedAccess, CONCURRENT_MANAGED_ACCESS, concurrentManagedAccess) \
    each(90, ComputePreemptionSupported, COMPUTE_PREEMPTION_SUPPORTED, computePreemptionSupported) \
    each(91, CanUseHostPointerForRegisteredMem, CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, \
         canUseHostPointerForRegisteredMem) \
    each(95, CooperativeLaunch, COOPERATIVE_LAUNCH, cooperativeLaunch) \
    each(96, CooperativeMultiDeviceLaunch, COOPERATIVE_MULTI_DEVICE_LAUNCH, cooperativeMultiDeviceLaunch) \
    each(97, MaxSharedMemoryPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, sharedMemPerBlockOptin) \
    each(99, HostRegisterSupported, HOST_REGISTER_SUPPORTED, hostRegisterSupported) \
    each(100, PageableMemoryAccessUsesHostPageTables, PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, \
         pageableMemoryAccessUsesHostPageTables) \
    each(101, DirectManagedMemAccessFromHost, DIRECT_MANAGED_MEM_ACCESS_FROM_HOST, \
         directManagedMemAccessFromHost) \
    each(106, MaxBlocksPerMultiprocessor, MAX_BLOCKS_PER_MULTIPROCESSOR, maxBlocksPerMultiProcessor) \
    each(108, MaxPersistingL2CacheSize, MAX_PERSISTING_L2_CACHE_SIZE, persistingL2CacheMaxSize) \
    each(109, MaxAccessPolicyWindowSize, MAX_ACCESS_POLICY_WINDOW_SIZE, accessPolicyMaxWindowSize) \
    each(111, ReservedSharedMemoryPerBlock, RESERVED_SHARED_MEMORY_PER_BLOCK, reservedSharedMemPerBlock) \
    each(113, HostRegisterReadOnlySupported, READ_ONLY_HOST_REGISTER_SUPPORTED, \
         hostRegisterReadOnlySupported) \
    each(115, MemoryPoolsSupported, MEMORY_POOLS_SUPPORTED, memoryPoolsSupported)

#define __ENUMERATE(number, name, driver, member) cudaDevAttr##name = number,
enum cudaDeviceAttr { __ATTRIBUTES(__ENUMERATE) };

enum cudaComputeMode {
    cudaComputeModeDefault,
    cudaComputeModeExclusive,
    cudaComputeModeProhibited,
    cudaComputeModeExclusiveProcess
};

struct cudaDeviceProp {
    char name[256];
    int major, minor, multiProcessorCount, warpSize, clockRate, singleToDoublePrecisionPerfRatio;

    // Memory.
    size_t totalGlobalMem, totalConstMem, memPitch;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, reservedSharedMemPerBlock, sharedMemPerMultiprocessor;
    int memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
    int globalL1CacheSupported, localL1CacheSupported, ECCEnabled, memoryPoolsSupported;

    // Launches.
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], regsPerBlock;
    int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerMultiprocessor;
    int concurrentKernels, deviceOverlap, asyncEngineCount, streamPrioritiesSupported;
    int cooperativeLaunch, cooperativeMultiDeviceLaunch, computePreemptionSupported, kernelExecTimeoutEnabled;

    // The host's memory.
    int integrated, unifiedAddressing, canMapHostMemory, hostNativeAtomicSupported;
    int hostRegisterSupported, hostRegisterReadOnlySupported, canUseHostPointerForRegisteredMem;
    int managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost;
    int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;

    // Textures.
    size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3];
    int maxTexture1DLinear, maxTexture2DLinear[3], maxTexture1DLayered[2], maxTexture2DLayered[3];

    // The board.
    int pciBusID, pciDeviceID, pciDomainID, isMultiGpuBoard, multiGpuBoardGroupID, computeMode, tccDriver;
};

const char *__device_name();
size_t __device_bytes();
int __device_attribute(const char *driver_name);
cudaError_t __cudaGetDeviceProperties(int device, bool is_valid);
cudaError_t __cudaDeviceGetAttribute(int device, bool is_valid);

#define __FILL(number, name, driver, member) properties->member = __device_attribute(#driver);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    cudaError_t status = __cudaGetDeviceProperties(device, properties != nullptr);
    if (status != cudaSuccess) return status;
    strncpy(properties->name, __device_name(), sizeof properties->name);
    properties->totalGlobalMem = __device_bytes();
    __ATTRIBUTES(__FILL)
    return cudaSuccess;
}

#define __ANSWER(number, name, driver, member) case number: driver_name = #driver; break;
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    const char *driver_name = nullptr;
    switch ((int)attribute) { __ATTRIBUTES(__ANSWER) }
    cudaError_t status = __cudaDeviceGetAttribute(device, value && driver_name);
    if (status == cudaSuccess) *value = __device_attribute(driver_name);
    return status;
}
