// CUDA arrays, which only copies and textures can reach, and the formats of their texels.

#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayCubemap 4
#define cudaArrayTextureGather 8
#define cudaArrayColorAttachment 0x20
#define cudaArraySparse 0x40
#define cudaArrayDeferredMapping 0x80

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
cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }

// A texel is 1, 2 or 4 channels of one of these types. Any other type has no format.
template <class T, class Channel, class One, class Two, class Four>
constexpr int __channels_in = __is_same(T, Channel) + __is_same(T, One) + 2 * __is_same(T, Two)
                            + 4 * __is_same(T, Four);
#define __CHANNELS(Channel, name) __channels_in<T, Channel, name##1, name##2, name##4>

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
    int signed_ones = __is_same(T, char) + __CHANNELS(signed char, char) + __CHANNELS(short, short)
                    + __CHANNELS(int, int);
    int unsigned_ones = __CHANNELS(unsigned char, uchar) + __CHANNELS(unsigned short, ushort)
                      + __CHANNELS(unsigned, uint);
    int channels = signed_ones + unsigned_ones + __CHANNELS(float, float);
    if (channels == 0) return {0, 0, 0, 0, cudaChannelFormatKindNone};
    int bits = 8 * (int)sizeof(T) / channels;
    cudaChannelFormatKind kind = cudaChannelFormatKindFloat;
    if (signed_ones) kind = cudaChannelFormatKindSigned;
    if (unsigned_ones) kind = cudaChannelFormatKindUnsigned;
    return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0, kind};
}

// An array's sides count texels.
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
