// Asks for arrays, copies and textures at the edges of what is allowed, and prints each answer.
#include <cstdio>
#include <cstring>
#include <cuda_runtime.h>

#define SHOW(call) show(#call, call)
void show(const char *call, cudaError_t status) {
    printf("%s: %s\n", call, cudaGetErrorName(status));
    cudaGetLastError();
}

const cudaChannelFormatKind Signed = cudaChannelFormatKindSigned;
const cudaChannelFormatKind Unsigned = cudaChannelFormatKindUnsigned;
const cudaChannelFormatKind Float = cudaChannelFormatKindFloat;
const cudaMemcpyKind Up = cudaMemcpyHostToDevice;
const cudaMemcpyKind Down = cudaMemcpyDeviceToHost;
cudaChannelFormatDesc f32, u8, u16, i32;
char host[4096];

cudaChannelFormatDesc bits(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return cudaCreateChannelDesc(x, y, z, w, kind);
}

cudaError_t flat(cudaChannelFormatDesc format, size_t width, size_t height, unsigned flags = 0) {
    cudaArray_t array;
    cudaError_t status = cudaMallocArray(&array, &format, width, height, flags);
    if (status == cudaSuccess) cudaFreeArray(array);
    return status;
}

cudaError_t deep(size_t width, size_t height, size_t depth, unsigned flags = 0) {
    cudaArray_t array;
    cudaError_t status = cudaMalloc3DArray(&array, &u8, make_cudaExtent(width, height, depth), flags);
    if (status == cudaSuccess) cudaFreeArray(array);
    return status;
}

cudaError_t create(const cudaResourceDesc &resource, int filter, int read, int normalised) {
    cudaTextureDesc sampling = {};
    sampling.filterMode = (cudaTextureFilterMode)filter;
    sampling.readMode = (cudaTextureReadMode)read;
    sampling.normalizedCoords = normalised;
    cudaTextureObject_t texture;
    cudaError_t status = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    if (status == cudaSuccess) cudaDestroyTextureObject(texture);
    return status;
}

cudaError_t linear(void *start, cudaChannelFormatDesc format, size_t bytes, int filter = 0, int read = 0,
                   int normalised = 0) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = start;
    resource.res.linear.desc = format;
    resource.res.linear.sizeInBytes = bytes;
    return create(resource, filter, read, normalised);
}

cudaError_t pitched(void *start, cudaChannelFormatDesc format, size_t width, size_t height, size_t pitch,
                    int filter = 0, int read = 0) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = start;
    resource.res.pitch2D.desc = format;
    resource.res.pitch2D.width = width;
    resource.res.pitch2D.height = height;
    resource.res.pitch2D.pitchInBytes = pitch;
    return create(resource, filter, read, 0);
}

cudaError_t over(cudaArray_t array, int filter = 0, int read = 0) {
    cudaResourceDesc resource = {};
    resource.res.array.array = array;
    return create(resource, filter, read, 0);
}

cudaError_t upload(cudaArray_t array, cudaPos at, size_t pitch, size_t rows, cudaExtent size,
                   void *also = nullptr) {
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, pitch, 0, rows);
    copy.dstArray = array;
    copy.dstPtr.ptr = also;
    copy.dstPos = at;
    copy.extent = size;
    copy.kind = Up;
    return cudaMemcpy3D(&copy);
}

void allocations() {
    SHOW(flat(f32, 8, 0));
    SHOW(flat(f32, 0, 0));
    SHOW(flat(f32, 0, 8));
    SHOW(flat(u8, 131072, 0));
    SHOW(flat(u8, 131073, 0));
    SHOW(flat(u8, 131072, 1));
    SHOW(flat(u8, 131073, 1));
    SHOW(flat(u8, 1, 65536));
    SHOW(flat(u8, 1, 65537));
    SHOW(flat(f32, 8, 8, cudaArraySurfaceLoadStore));
    SHOW(flat(f32, 8, 8, cudaArrayTextureGather));
    SHOW(flat(f32, 8, 8, cudaArrayLayered));
    SHOW(flat(bits(32, 32, 32, 0, Float), 8, 8));
    SHOW(flat(bits(64, 0, 0, 0, Float), 8, 8));
    SHOW(flat(bits(8, 0, 0, 0, Float), 8, 8));
    SHOW(flat(bits(16, 16, 0, 0, Float), 8, 8));
    SHOW(flat(bits(8, 16, 0, 0, Signed), 8, 8));
    SHOW(flat(bits(4, 0, 0, 0, Unsigned), 8, 8));
    SHOW(flat(cudaCreateChannelDesc<double>(), 8, 8));
    SHOW(flat(cudaCreateChannelDesc<uchar3>(), 8, 8));
    SHOW(deep(4, 4, 4));
    SHOW(deep(4, 0, 4));
    SHOW(deep(0, 4, 4));
    SHOW(deep(16384, 1, 1));
    SHOW(deep(16385, 1, 1));
    SHOW(deep(1, 16385, 1));
    SHOW(deep(4, 0, 4, cudaArrayLayered));
    SHOW(deep(4, 4, 2048, cudaArrayLayered));
    SHOW(deep(4, 4, 2049, cudaArrayLayered));
    SHOW(deep(4, 4, 0, cudaArrayLayered));
    SHOW(cudaFreeArray(nullptr));
}

void copies(char *device) {
    cudaArray_t row, plane, other, volume;
    cudaMallocArray(&row, &f32, 8);
    cudaMallocArray(&plane, &f32, 8, 4);
    cudaMallocArray(&other, &u8, 32, 4);
    cudaMalloc3DArray(&volume, &f32, make_cudaExtent(8, 4, 2));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 8, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 7, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 2, 0, host, 32, 8, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 33, 32, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 8, 32, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 8, 32, 1, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 0, 32, 1, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 64, 36, 2, Up));
    SHOW(cudaMemcpy2DToArray(plane, 4, 0, host, 32, 32, 2, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 1, host, 32, 32, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 0, 4, Up));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, Down));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, cudaMemcpyDefault));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, device, 32, 32, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, device, 32, 32, 4, Up));
    SHOW(cudaMemcpy2DToArray(row, 0, 0, host, 32, 32, 1, Up));
    SHOW(cudaMemcpy2DToArray(volume, 0, 0, host, 32, 32, 4, Up));
    SHOW(cudaMemcpy2DToArray(volume, 0, 0, host, 32, 32, 8, Up));
    SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 32, 4, Up));
    SHOW(cudaMemcpy2DFromArray(host, 32, plane, 0, 0, 32, 4, Down));
    SHOW(cudaMemcpy2DFromArray(host, 32, plane, 0, 0, 32, 4, Up));
    SHOW(cudaMemcpy2DFromArray(host, 16, plane, 0, 0, 32, 4, Down));
    SHOW(cudaMemcpy2DArrayToArray(other, 0, 0, plane, 0, 0, 32, 4));
    SHOW(cudaMemcpy2DArrayToArray(other, 0, 0, plane, 0, 0, 32, 4, Up));
    SHOW(cudaMemcpyToArray(plane, 0, 0, host, 128, Up));
    SHOW(cudaMemcpyToArray(plane, 8, 1, host, 60, Up));
    SHOW(cudaMemcpyToArray(plane, 0, 0, host, 132, Up));
    SHOW(cudaMemcpyToArray(plane, 0, 0, host, 7, Up));
    SHOW(cudaMemcpyToArray(row, 0, 0, host, 32, Up));
    SHOW(cudaMemcpyToArray(volume, 0, 0, host, 256, Up));
    SHOW(cudaMemcpyFromArray(host, plane, 0, 0, 128, Down));
    const cudaPos start = make_cudaPos(0, 0, 0);
    SHOW(upload(volume, start, 32, 4, make_cudaExtent(8, 4, 2)));
    SHOW(upload(volume, start, 32, 4, make_cudaExtent(32, 4, 2)));
    SHOW(upload(volume, start, 128, 4, make_cudaExtent(32, 4, 2)));
    SHOW(upload(volume, start, 8, 4, make_cudaExtent(8, 4, 2)));
    SHOW(upload(volume, start, 32, 2, make_cudaExtent(8, 4, 2)));
    SHOW(upload(volume, start, 32, 4, make_cudaExtent(8, 4, 3)));
    SHOW(upload(volume, make_cudaPos(4, 0, 0), 32, 4, make_cudaExtent(4, 4, 2)));
    SHOW(upload(volume, make_cudaPos(5, 0, 0), 32, 4, make_cudaExtent(4, 4, 2)));
    SHOW(upload(volume, start, 32, 4, make_cudaExtent(8, 4, 2), device));
    SHOW(upload(plane, start, 32, 4, make_cudaExtent(8, 4, 1)));
    SHOW(upload(plane, start, 32, 4, make_cudaExtent(8, 4, 0)));
    SHOW(upload(nullptr, start, 32, 4, make_cudaExtent(8, 4, 1)));

    cudaChannelFormatDesc format;
    cudaExtent size;
    unsigned flags;
    cudaArrayGetInfo(&format, &size, &flags, row);
    printf("row: %d %d %d, %zu x %zu x %zu, %u\n", format.x, format.y, format.f, size.width, size.height,
           size.depth, flags);
    SHOW(over(plane, 1, 0));
    SHOW(over(plane, 0, 1));
    SHOW(over(other, 1, 0));
    SHOW(over(other, 1, 1));
    SHOW(over(nullptr));
    SHOW(cudaFree(row));
    for (cudaArray_t array : {row, plane, other, volume}) cudaFreeArray(array);
}

void textures(char *device, char *pinned) {
    SHOW(linear(device, f32, 4096));
    SHOW(linear(device, f32, 0));
    SHOW(linear(device, f32, 2));
    SHOW(linear(device, f32, 6));
    SHOW(linear(device, f32, 8192));
    SHOW(linear(device, f32, 8 << 20));
    SHOW(linear(device + 4, f32, 64));
    SHOW(linear(device + 16, f32, 64));
    SHOW(linear(device + 32, f32, 64));
    SHOW(linear(device + 256, f32, 64));
    SHOW(linear(device + 512, f32, 64));
    SHOW(linear(nullptr, f32, 64));
    SHOW(linear(pinned, f32, 64));
    SHOW(linear(host + (512 - (size_t)host % 512), f32, 64));
    SHOW(linear(device, bits(0, 0, 0, 0, Signed), 64));
    SHOW(linear(device, bits(32, 32, 32, 0, Float), 96));
    SHOW(linear(device, f32, 64, 1));
    SHOW(linear(device, f32, 64, 0, 1));
    SHOW(linear(device, f32, 64, 0, 0, 1));
    SHOW(linear(device, u8, 64, 1));
    SHOW(linear(device, i32, 64, 0, 1));
    SHOW(pitched(device, f32, 8, 4, 32));
    SHOW(pitched(device, f32, 8, 4, 48));
    SHOW(pitched(device, f32, 10, 4, 40));
    SHOW(pitched(device, f32, 10, 1, 40));
    SHOW(pitched(device, f32, 16, 4, 32));
    SHOW(pitched(device, f32, 64, 4, 32));
    SHOW(pitched(device, f32, 8, 4, 0));
    SHOW(pitched(device, f32, 0, 4, 32));
    SHOW(pitched(device, f32, 8, 0, 32));
    SHOW(pitched(device, f32, 8, 256, 32));
    SHOW(pitched(device, f32, 8, 8192, 1024));
    SHOW(pitched(device, u8, 8, 65001, 32));
    SHOW(pitched(device + 4, f32, 8, 4, 32));
    SHOW(pitched(device + 32, f32, 8, 4, 32));
    SHOW(pitched(device + 256, f32, 8, 4, 32));
    SHOW(pitched(device + 512, f32, 8, 4, 32));
    SHOW(pitched(pinned, f32, 8, 4, 32));
    SHOW(pitched(device, f32, 8, 4, 32, 1, 0));
    SHOW(pitched(device, f32, 8, 4, 32, 0, 1));
    SHOW(pitched(device, u8, 8, 4, 32, 1, 0));
    SHOW(pitched(device, u16, 8, 4, 32, 1, 1));
    SHOW(pitched(device, i32, 8, 4, 32, 1, 0));
    SHOW(pitched(device, i32, 8, 4, 32, 0, 1));
    SHOW(pitched(device, i32, 8, 4, 32, 1, 1));
    SHOW(pitched(device, bits(16, 0, 0, 0, Float), 8, 4, 32, 0, 1));
    SHOW(cudaDestroyTextureObject(0));
}

int main() {
    setvbuf(stdout, nullptr, _IONBF, 0);
    f32 = cudaCreateChannelDesc<float>();
    u8 = cudaCreateChannelDesc<unsigned char>();
    u16 = cudaCreateChannelDesc<unsigned short>();
    i32 = cudaCreateChannelDesc<int>();
    char *device, *pinned;
    cudaMalloc(&device, 4096);
    cudaMemset(device, 0, 4096);
    cudaMallocHost(&pinned, 4096);
    allocations();
    copies(device);
    textures(device, pinned);
    cudaFree(device);
    cudaFreeHost(pinned);
}
