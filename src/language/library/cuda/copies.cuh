// Copies and memsets, in one, two and three dimensions.

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};

struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
};

// Each transfer has a blocking and an asynchronous form.
#define __TRANSFER(name, ...) \
    cudaError_t name(__VA_ARGS__); \
    cudaError_t name##Async(__VA_ARGS__, cudaStream_t stream = 0);
__TRANSFER(cudaMemcpy, void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
__TRANSFER(cudaMemcpy2D, void *to, size_t to_pitch, const void *from, size_t from_pitch,
           size_t row_bytes, size_t rows, cudaMemcpyKind kind)
__TRANSFER(cudaMemcpy3D, const cudaMemcpy3DParms *copy)
__TRANSFER(cudaMemset, void *to, int byte, size_t bytes)
__TRANSFER(cudaMemset2D, void *to, size_t pitch, int byte, size_t row_bytes, size_t rows)
__TRANSFER(__cudaMemset3D, void *to, size_t pitch, size_t slice_rows, int byte,
           size_t row_bytes, size_t rows, size_t slices)

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent size) {
    return __cudaMemset3D(to.ptr, to.pitch, to.ysize, byte, size.width, size.height, size.depth);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent size, cudaStream_t stream = 0) {
    return __cudaMemset3DAsync(to.ptr, to.pitch, to.ysize, byte, size.width, size.height, size.depth, stream);
}

// A symbol is given as the variable itself, or as its address cast to `const void *`.
#define __SYMBOL_CALLS(heading, Symbol) \
    heading cudaError_t cudaMemcpyToSymbol(Symbol symbol, const void *from, size_t bytes, \
        size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice); \
    heading cudaError_t cudaMemcpyToSymbolAsync(Symbol symbol, const void *from, size_t bytes, \
        size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0); \
    heading cudaError_t cudaMemcpyFromSymbol(void *to, Symbol symbol, size_t bytes, \
        size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost); \
    heading cudaError_t cudaMemcpyFromSymbolAsync(void *to, Symbol symbol, size_t bytes, \
        size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0); \
    heading cudaError_t cudaGetSymbolAddress(void **address, Symbol symbol); \
    heading cudaError_t cudaGetSymbolSize(size_t *bytes, Symbol symbol);
__SYMBOL_CALLS(extern, const void *)
__SYMBOL_CALLS(template <class T>, const T &)

// There is one device, so a copy between peers either names another or stays on this one.
cudaError_t __cudaMemcpyPeer(int device, bool is_valid);
cudaError_t cudaMemcpyPeerAsync(
    void *to, int device, const void *from, int peer, size_t bytes, cudaStream_t stream = 0) {
    if (device != 0 || peer != 0) return __cudaMemcpyPeer(device | peer, true);
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}
cudaError_t cudaMemcpyPeer(void *to, int device, const void *from, int peer, size_t bytes) {
    return cudaMemcpyPeerAsync(to, device, from, peer, bytes);
}
