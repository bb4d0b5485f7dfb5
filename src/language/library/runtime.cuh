// The CUDA runtime API. A function with no body is built into the machine.

#define CUDART_VERSION 13000
#define CUDA_VERSION 13000
#define __CUDACC_VER_MAJOR__ 13
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_CB

typedef enum cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaComputeMode { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy
};
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
enum {
    cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2, cudaHostAllocWriteCombined = 4,
    cudaHostRegisterDefault = 0, cudaHostRegisterPortable = 1, cudaHostRegisterMapped = 2, cudaHostRegisterIoMemory = 4,
    cudaHostRegisterReadOnly = 8, cudaStreamDefault = 0, cudaStreamNonBlocking = 1, cudaEventDefault = 0,
    cudaEventBlockingSync = 1, cudaEventDisableTiming = 2, cudaEventInterprocess = 4,
    cudaEventRecordDefault = 0, cudaEventWaitDefault = 0,
    cudaDeviceScheduleAuto = 0, cudaDeviceScheduleSpin = 1, cudaDeviceScheduleYield = 2,
    cudaDeviceScheduleBlockingSync = 4, cudaDeviceBlockingSync = 4, cudaDeviceScheduleMask = 7, cudaDeviceMapHost = 8,
    cudaDeviceLmemResizeToMax = 16, cudaMemAttachGlobal = 1, cudaMemAttachHost = 2, cudaMemAttachSingle = 4,
    cudaCpuDeviceId = -1
};

struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaMemLocation { cudaMemLocationType type; int id; };
struct cudaPointerAttributes { cudaMemoryType type; int device; void *devicePointer, *hostPointer; };
struct cudaMemcpy3DParms {
    void *srcArray; cudaPos srcPos; cudaPitchedPtr srcPtr;
    void *dstArray; cudaPos dstPos; cudaPitchedPtr dstPtr;
    cudaExtent extent; cudaMemcpyKind kind;
};
cudaPitchedPtr make_cudaPitchedPtr(void *ptr, size_t pitch, size_t xsize, size_t ysize) { return {ptr, pitch, xsize, ysize}; }
cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }

void __launch(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);

cudaError_t cudaMalloc(void **, size_t);
cudaError_t cudaMallocAsync(void **, size_t, cudaStream_t);
cudaError_t cudaMallocManaged(void **, size_t, unsigned flags = 1);
cudaError_t cudaMallocHost(void **, size_t, unsigned flags = 0);
cudaError_t cudaHostAlloc(void **, size_t, unsigned);
cudaError_t cudaMallocPitch(void **, size_t *, size_t, size_t);
cudaError_t __cudaMalloc3D(void **, size_t *, size_t, size_t, size_t);
cudaError_t cudaMalloc3D(cudaPitchedPtr *made, cudaExtent size) {
    if (made) made->xsize = size.width, made->ysize = size.height;
    return __cudaMalloc3D(&made->ptr, &made->pitch, size.width, size.height, size.depth);
}
cudaError_t cudaFree(void *);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaHostRegister(void *, size_t, unsigned);
cudaError_t cudaHostUnregister(void *);
cudaError_t cudaHostGetDevicePointer(void **, void *, unsigned);
cudaError_t cudaHostGetFlags(unsigned *, void *);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *, const void *);
cudaError_t cudaMemGetInfo(size_t *, size_t *);

// Each transfer, blocking and asynchronous. `const void &` binds a symbol of any type.
#define __TRANSFER(name, ...) cudaError_t name(__VA_ARGS__); cudaError_t name##Async(__VA_ARGS__, cudaStream_t stream = 0);
__TRANSFER(cudaMemcpy, void *, const void *, size_t, cudaMemcpyKind)
__TRANSFER(cudaMemcpy2D, void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind)
__TRANSFER(cudaMemcpy3D, const cudaMemcpy3DParms *copy)
__TRANSFER(cudaMemcpyToSymbol, const void &, const void *, size_t, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice)
__TRANSFER(cudaMemcpyFromSymbol, void *, const void &, size_t, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
__TRANSFER(cudaMemset, void *, int, size_t)
__TRANSFER(cudaMemset2D, void *, size_t, int, size_t, size_t)
__TRANSFER(__cudaMemset3D, void *, size_t, size_t, int, size_t, size_t, size_t)
cudaError_t cudaGetSymbolAddress(void **, const void &);
cudaError_t cudaGetSymbolSize(size_t *, const void &);

#define __SET_3D(to, value, size) to.ptr, to.pitch, to.ysize, value, size.width, size.height, size.depth
cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent size) { return __cudaMemset3D(__SET_3D(to, value, size)); }
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent size, cudaStream_t stream = 0) {
    return __cudaMemset3DAsync(__SET_3D(to, value, size), stream);
}

cudaError_t cudaDeviceSynchronize();
cudaError_t cudaThreadSynchronize();
cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *, unsigned, int);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaStreamGetFlags(cudaStream_t, unsigned *);
cudaError_t cudaStreamGetPriority(cudaStream_t, int *);
cudaError_t cudaStreamDestroy(cudaStream_t);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned flags = 0);
cudaError_t cudaEventCreate(cudaEvent_t *, unsigned flags = 0);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned);
cudaError_t cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t stream = 0);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t stream = 0, unsigned flags = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);

cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaSetDevice(int);
cudaError_t cudaSetDeviceFlags(unsigned);
cudaError_t cudaGetDeviceFlags(unsigned *);
cudaError_t cudaDriverGetVersion(int *);
cudaError_t cudaRuntimeGetVersion(int *);
cudaError_t cudaDeviceReset();
cudaError_t cudaThreadExit();
cudaError_t cudaFuncSetAttribute(const void *, cudaFuncAttribute, int);
cudaError_t cudaFuncSetCacheConfig(const void *, cudaFuncCache);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) { *config = cudaSharedMemBankSizeFourByte; return cudaSuccess; }
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t);
cudaError_t cudaDeviceGetLimit(size_t *, cudaLimit);
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t stream = 0);
cudaError_t cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t stream = 0);
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int);
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void *, size_t bytes = 0, unsigned flags = 4);
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();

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
    each(75, ComputeCapabilityMajor, COMPUTE_CAPABILITY_MAJOR, major) \
    each(76, ComputeCapabilityMinor, COMPUTE_CAPABILITY_MINOR, minor) \
    each(78, StreamPrioritiesSupported, STREAM_PRIORITIES_SUPPORTED, streamPrioritiesSupported) \
    each(79, GlobalL1CacheSupported, GLOBAL_L1_CACHE_SUPPORTED, globalL1CacheSupported) \
    each(80, LocalL1CacheSupported, LOCAL_L1_CACHE_SUPPORTED, localL1CacheSupported) \
    each(81, MaxSharedMemoryPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, sharedMemPerMultiprocessor) \
    each(82, MaxRegistersPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR, regsPerMultiprocessor) \
    each(83, ManagedMemory, MANAGED_MEMORY, managedMemory) \
    each(84, IsMultiGpuBoard, MULTI_GPU_BOARD, isMultiGpuBoard) \
    each(86, HostNativeAtomicSupported, HOST_NATIVE_ATOMIC_SUPPORTED, hostNativeAtomicSupported) \
    each(88, PageableMemoryAccess, PAGEABLE_MEMORY_ACCESS, pageableMemoryAccess) \
    each(89, ConcurrentManagedAccess, CONCURRENT_MANAGED_ACCESS, concurrentManagedAccess) \
    each(90, ComputePreemptionSupported, COMPUTE_PREEMPTION_SUPPORTED, computePreemptionSupported) \
    each(91, CanUseHostPointerForRegisteredMem, CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, canUseHostPointerForRegisteredMem) \
    each(95, CooperativeLaunch, COOPERATIVE_LAUNCH, cooperativeLaunch) \
    each(97, MaxSharedMemoryPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, sharedMemPerBlockOptin) \
    each(99, HostRegisterSupported, HOST_REGISTER_SUPPORTED, hostRegisterSupported) \
    each(100, PageableMemoryAccessUsesHostPageTables, PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, pageableMemoryAccessUsesHostPageTables) \
    each(101, DirectManagedMemAccessFromHost, DIRECT_MANAGED_MEM_ACCESS_FROM_HOST, directManagedMemAccessFromHost) \
    each(106, MaxBlocksPerMultiprocessor, MAX_BLOCKS_PER_MULTIPROCESSOR, maxBlocksPerMultiProcessor) \
    each(108, MaxPersistingL2CacheSize, MAX_PERSISTING_L2_CACHE_SIZE, persistingL2CacheMaxSize) \
    each(111, ReservedSharedMemoryPerBlock, RESERVED_SHARED_MEMORY_PER_BLOCK, reservedSharedMemPerBlock) \
    each(113, HostRegisterReadOnlySupported, READ_ONLY_HOST_REGISTER_SUPPORTED, hostRegisterReadOnlySupported) \
    each(115, MemoryPoolsSupported, MEMORY_POOLS_SUPPORTED, memoryPoolsSupported)

#define __ENUMERATE(number, name, driver, member) cudaDevAttr##name = number,
enum cudaDeviceAttr { __ATTRIBUTES(__ENUMERATE) };

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment, texturePitchAlignment,
        sharedMemPerMultiprocessor, sharedMemPerBlockOptin, reservedSharedMemPerBlock, surfaceAlignment;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], warpSize, regsPerBlock, clockRate, deviceOverlap,
        multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode, concurrentKernels,
        ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, memoryClockRate, memoryBusWidth, l2CacheSize,
        maxThreadsPerMultiProcessor, asyncEngineCount, unifiedAddressing, major, minor, streamPrioritiesSupported,
        globalL1CacheSupported, regsPerMultiprocessor, managedMemory, isMultiGpuBoard, pageableMemoryAccess,
        concurrentManagedAccess, canUseHostPointerForRegisteredMem, cooperativeLaunch, hostRegisterSupported,
        maxBlocksPerMultiProcessor, memoryPoolsSupported, maxTexture1D, maxTexture2D[2], maxTexture3D[3],
        maxTexture1DLayered[2], maxTexture2DLayered[3], localL1CacheSupported, hostNativeAtomicSupported,
        computePreemptionSupported, pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost,
        persistingL2CacheMaxSize, hostRegisterReadOnlySupported;
};

const char *__device_name();
size_t __device_bytes();
int __device_attribute(const char *);
int __kernel_threads(const void *);
cudaError_t __cudaGetDeviceProperties(int device, bool is_valid);
cudaError_t __cudaDeviceGetAttribute(int device, bool is_valid);

#define __FILL(number, name, driver, member) properties->member = __device_attribute(#driver);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    cudaError_t status = __cudaGetDeviceProperties(device, properties != NULL);
    if (status != cudaSuccess) return status;
    strncpy(properties->name, __device_name(), 256);
    properties->totalGlobalMem = __device_bytes();
    __ATTRIBUTES(__FILL)
    return cudaSuccess;
}

#define __ANSWER(number, name, driver, member) case number: known = #driver; break;
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    const char *known = NULL;
    switch (attribute) { __ATTRIBUTES(__ANSWER) }
    cudaError_t status = __cudaDeviceGetAttribute(device, value && known);
    if (status == cudaSuccess) *value = __device_attribute(known);
    return status;
}

// The model knows no registers, so only threads and dynamic shared memory limit these.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t shared) {
    int by_threads = __device_attribute("MAX_THREADS_PER_MULTIPROCESSOR") / max((threads + 31) / 32 * 32, 32);
    size_t each = max(shared + __device_attribute("RESERVED_SHARED_MEMORY_PER_BLOCK"), 1ul);
    int by_shared = __device_attribute("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR") / each;
    *blocks = threads > __kernel_threads(kernel) ? 0 : min(min(by_threads, by_shared), __device_attribute("MAX_BLOCKS_PER_MULTIPROCESSOR"));
    return cudaSuccess;
}
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *threads, const void *kernel, size_t shared = 0, int most = 0) {
    *threads = most > 0 ? min(most, __kernel_threads(kernel)) : __kernel_threads(kernel);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(grid, kernel, *threads, shared);
    *grid *= __device_attribute("MULTIPROCESSOR_COUNT");
    return cudaSuccess;
}

// There is one device, so it has no peers.
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned);
cudaError_t cudaDeviceDisablePeerAccess(int);
cudaError_t __cudaMemcpyPeer(int device, bool is_valid);
cudaError_t cudaMemcpyPeerAsync(void *to, int device, const void *from, int peer, size_t bytes, cudaStream_t stream = 0) {
    return device || peer ? __cudaMemcpyPeer(device | peer, true) : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}
cudaError_t cudaMemcpyPeer(void *to, int device, const void *from, int peer, size_t bytes) { return cudaMemcpyPeerAsync(to, device, from, peer, bytes); }
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *) { return cudaGetDevice(device); }

// The checks of the CUDA samples' helper_cuda.h.
void checkCudaErrors(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUDA error %d (%s)\n", status, cudaGetErrorName(status));
    exit(EXIT_FAILURE);
}
void getLastCudaError(const char *) { checkCudaErrors(cudaGetLastError()); }
int findCudaDevice(int, const char **) { return 0; }
typedef struct cudaArray *cudaArray_t; typedef cudaArray_t cudaArray_const_t;
// CUDA arrays, which only copies and textures can reach, and the formats of their texels.

#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayCubemap 4
#define cudaArrayTextureGather 8

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone
};

// The bits of each channel.
struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}
cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() { T x; return __desc(&x); }
#define __D(T,b,n,k) cudaChannelFormatDesc __desc(T *) { return {b, n>1?b:0, n>2?b:0, n>3?b:0, k}; }
__D(float,32,1,2) __D(float2,32,2,2) __D(float4,32,4,2) __D(int,32,1,0) __D(unsigned char,8,1,1) __D(char,8,1,0) __D(unsigned short,16,1,1) __D(uchar4,8,4,1) __D(double,0,1,3) __D(uchar3,0,1,3)
//  count texels.
cudaError_t cudaMallocArray(
    cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width, size_t height = 0,
    unsigned flags = 0);
cudaError_t cudaMalloc3DArray(
    cudaArray_t *array, const cudaChannelFormatDesc *format, cudaExtent size, unsigned flags = 0);
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaArrayGetInfo(
    cudaChannelFormatDesc *format, cudaExtent *size, unsigned *flags, cudaArray_t array);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array);

// The widths and the offsets along a row of these copies count bytes.
__TRANSFER(cudaMemcpy2DToArray, cudaArray_t to, size_t x_bytes, size_t y, const void *from, size_t pitch,
           size_t row_bytes, size_t rows, cudaMemcpyKind kind)
__TRANSFER(cudaMemcpy2DFromArray, void *to, size_t pitch, cudaArray_const_t from, size_t x_bytes, size_t y,
           size_t row_bytes, size_t rows, cudaMemcpyKind kind)
__TRANSFER(cudaMemcpyToArray, cudaArray_t to, size_t x_bytes, size_t y, const void *from, size_t bytes,
           cudaMemcpyKind kind)
__TRANSFER(cudaMemcpyFromArray, void *to, cudaArray_const_t from, size_t x_bytes, size_t y, size_t bytes,
           cudaMemcpyKind kind)
cudaError_t cudaMemcpy2DArrayToArray(
    cudaArray_t to, size_t to_x_bytes, size_t to_y, cudaArray_const_t from, size_t from_x_bytes,
    size_t from_y, size_t row_bytes, size_t rows, cudaMemcpyKind kind = cudaMemcpyDeviceToDevice);
// Texture objects, over linear memory, pitched memory and CUDA arrays.

enum cudaResourceType {
    cudaResourceTypeArray,
    cudaResourceTypeMipmappedArray,
    cudaResourceTypeLinear,
    cudaResourceTypePitch2D
};
enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

// The machine reads these two by the offsets of their members.
struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct { cudaArray_t array; } array;
        struct { void *devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
        struct { void *devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
    unsigned flags;
};
struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
};

typedef unsigned long long cudaTextureObject_t;
cudaError_t cudaCreateTextureObject(
    cudaTextureObject_t *texture, const cudaResourceDesc *resource, const cudaTextureDesc *sampling,
    const void *view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);

// Which function reads. The machine knows them by these numbers.
enum __texture_form { __tex1Dfetch, __tex1D, __tex2D, __tex3D, __tex1DLayered, __tex2DLayered };


#define __R(C,X) C __texture_read(cudaTextureObject_t, int, X, float, float, C, int);
__R(float,float) __R(float,int) __R(int,float) __R(int,int) __R(unsigned char,float) __R(unsigned char,int)
#define __S(T) template <class X> void __rd(T *p, cudaTextureObject_t t, int f, X x, float y, float z) { *p = __texture_read(t,f,x,y,z,(T)0,0); }
#define __V(T,C,n) template <class X> void __rd(T *p, cudaTextureObject_t t, int f, X x, float y, float z) { for (int i=0;i<n;i++) ((C*)p)[i] = __texture_read(t,f,x,y,z,(C)0,i); }
__S(float) __S(int) __S(unsigned char) __V(float2,float,2) __V(float4,float,4) __V(uchar4,unsigned char,4)
template <class T> T tex1Dfetch(cudaTextureObject_t t, int x) { T v; __rd(&v,t,0,x,0,0); return v; }
template <class T> T tex1D(cudaTextureObject_t t, float x) { T v; __rd(&v,t,1,x,0,0); return v; }
template <class T> T tex2D(cudaTextureObject_t t, float x, float y) { T v; __rd(&v,t,2,x,y,0); return v; }
template <class T> T tex3D(cudaTextureObject_t t, float x, float y, float z) { T v; __rd(&v,t,3,x,y,z); return v; }
template <class T> T tex2DLayered(cudaTextureObject_t t, float x, float y, int z) { T v; __rd(&v,t,5,x,y,z); return v; }
// A host function runs at once, like all work in the model. Until it ends, the host acts as its stream.
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);
cudaError_t __cudaLaunchHostFunc(cudaStream_t stream, bool is_valid);
cudaError_t __cudaStreamAddCallback(cudaStream_t stream, bool is_valid);
cudaError_t __fault_in_flight();
void __end_host_function();

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    cudaError_t status = __cudaLaunchHostFunc(stream, function != nullptr);
    if (status != cudaSuccess) return status;
    if (__fault_in_flight() == cudaSuccess) function(data);
    __end_host_function();
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(
    cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags) {
    cudaError_t status = __cudaStreamAddCallback(stream, callback != nullptr && flags == 0);
    if (status != cudaSuccess) return status;
    callback(stream, __fault_in_flight(), data);
    __end_host_function();
    return cudaSuccess;
}
