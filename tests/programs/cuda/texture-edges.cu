// Reads very wide textures where texels meet, and textures of halves with a coloured border.
#include <cstdio>
#include <vector>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

const int Reads = 256;

__global__ void sample(cudaTextureObject_t texture, int width, unsigned *digest) {
    int i = threadIdx.x;
    float x = __fdiv_rn(i * 7919 % (width + 2) - 1 + i % 3 * 0.375f, width);
    float value = tex2D<float>(texture, x, 0.5f + i % 5 * 0.125f);
    atomicAdd(digest, (__float_as_uint(value) ^ __float_as_uint(value) >> 13) * (2 * i + 1));
}

template <class Texel> void show(int width, cudaChannelFormatDesc format, cudaTextureAddressMode mode) {
    std::vector<Texel> texels(width);
    for (int i = 0; i < Reads; i++) {
        for (int near = -2; near <= 0; near++) {
            int at = i * 7919 % (width + 2) + near;
            if (at >= 0 && at < width) texels[at] = Texel(at % 89 * 0.37f - 9);
        }
    }
    cudaArray_t array;
    cudaMallocArray(&array, &format, width, 1);
    size_t bytes = width * sizeof(Texel);
    cudaMemcpy2DToArray(array, 0, 0, texels.data(), bytes, bytes, 1, cudaMemcpyHostToDevice);
    unsigned *digests, found[2];
    cudaMalloc(&digests, sizeof found);
    cudaMemset(digests, 0, sizeof found);
    for (int filter = 0; filter < 2; filter++) {
        cudaResourceDesc resource = {};
        resource.res.array.array = array;
        cudaTextureDesc sampling = {};
        sampling.addressMode[0] = sampling.addressMode[1] = mode;
        sampling.filterMode = (cudaTextureFilterMode)filter;
        sampling.normalizedCoords = 1;
        sampling.borderColor[0] = 0.6f;
        cudaTextureObject_t texture;
        cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
        sample<<<1, Reads>>>(texture, width, digests + filter);
        cudaDeviceSynchronize();
        cudaDestroyTextureObject(texture);
    }
    cudaMemcpy(found, digests, sizeof found, cudaMemcpyDeviceToHost);
    printf("%d of %zu B, mode %d: %08x %08x\n", width, sizeof(Texel), mode, found[0], found[1]);
    cudaFree(digests);
    cudaFreeArray(array);
}

int main() {
    for (int width : {100, 4095, 5000, 8191, 8192, 8193, 16383, 16385, 30000, 40000, 70000, 131071}) {
        show<float>(width, cudaCreateChannelDesc<float>(), cudaAddressModeWrap);
    }
    for (cudaTextureAddressMode mode : {cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
        show<float>(11, cudaCreateChannelDesc<float>(), mode);
        show<half>(11, cudaCreateChannelDescHalf(), mode);
    }
}
