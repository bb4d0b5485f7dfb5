// Reads textures of each shape and format in each mode, and prints a sum and a few values of each.
#include <cstdio>
#include <vector>
#include <cuda_runtime.h>

const int Width = 7, Height = 5, Depth = 3, Reads = 64;
enum Form { Fetch, Line, Plane, Volume, Layers };

__device__ float sum(float value) { return value; }
__device__ float sum(int value) { return value; }
__device__ float sum(float2 value) { return value.x + 2 * value.y; }
__device__ float sum(float4 value) { return value.x + 2 * value.y + 4 * value.z + 8 * value.w; }
__device__ float sum(uchar4 value) { return value.x + 2 * value.y + 4 * value.z + 8 * value.w; }

template <class T> __global__ void sample(cudaTextureObject_t texture, Form form, bool normalised, float *out) {
    int i = threadIdx.x;
    // From one side below to two above, in steps that floats hold exactly.
    float x = (i * 37 % 192 - 64) / 64.0f, y = (i * 53 % 192 - 64) / 64.0f, z = (i * 29 % 192 - 64) / 64.0f;
    if (!normalised) x *= Width, y *= Height, z *= Depth;
    if (form == Fetch) out[i] = sum(tex1Dfetch<T>(texture, i % (Width * Height)));
    if (form == Line) out[i] = sum(tex1D<T>(texture, x));
    if (form == Plane) out[i] = sum(tex2D<T>(texture, x, y));
    if (form == Volume) out[i] = sum(tex3D<T>(texture, x, y, z));
    if (form == Layers) out[i] = sum(tex2DLayered<T>(texture, x, y, i % Depth));
}

template <class T>
void show(const char *name, const cudaResourceDesc &resource, Form form, bool is_scaled, bool can_filter) {
    float *out, values[Reads];
    cudaMalloc(&out, sizeof values);
    for (int mode = 0; mode < (form == Fetch ? 1 : can_filter ? 16 : 8); mode++) {
        cudaTextureDesc sampling = {};
        for (auto &axis : sampling.addressMode) axis = (cudaTextureAddressMode)(mode % 4);
        sampling.normalizedCoords = mode / 4 % 2;
        sampling.filterMode = mode < 8 ? cudaFilterModePoint : cudaFilterModeLinear;
        sampling.readMode = is_scaled ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        cudaTextureObject_t texture;
        cudaError_t status = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
        sample<T><<<1, Reads>>>(texture, form, sampling.normalizedCoords, out);
        cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
        cudaDestroyTextureObject(texture);
        double total = 0;
        for (int i = 0; i < Reads; i++) total += values[i] * (i + 1.0);
        printf("%s, mode %d: %d %.9g %.7g %.7g\n", name, mode, status, total, values[3], values[60]);
    }
    cudaFree(out);
}

template <class Channel> std::vector<Channel> texels(int channels) {
    std::vector<Channel> values(Width * Height * Depth * channels);
    for (size_t i = 0; i < values.size(); i++) values[i] = (Channel)(int)(i * i * 31 % 251);
    return values;
}

template <class Texel, class Channel, class T> void over_array(const char *name, Form form, bool is_scaled) {
    std::vector<Channel> values = texels<Channel>(sizeof(Texel) / sizeof(Channel));
    cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    cudaExtent size = make_cudaExtent(Width, form >= Plane ? Height : 0, form >= Volume ? Depth : 0);
    cudaArray_t array;
    cudaMalloc3DArray(&array, &format, size, form == Layers ? cudaArrayLayered : 0);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(values.data(), Width * sizeof(Texel), Width, Height);
    copy.dstArray = array;
    copy.extent = make_cudaExtent(Width, form >= Plane ? Height : 1, form >= Volume ? Depth : 1);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    show<T>(name, resource, form, is_scaled, is_scaled || format.f == cudaChannelFormatKindFloat);
    cudaFreeArray(array);
}

void over_memory() {
    std::vector<float> values = texels<float>(1);
    float *dense, *padded;
    size_t pitch, row = Width * sizeof(float);
    cudaMalloc(&dense, row * Height);
    cudaMemcpy(dense, values.data(), row * Height, cudaMemcpyHostToDevice);
    cudaMallocPitch(&padded, &pitch, row, Height);
    cudaMemcpy2D(padded, pitch, values.data(), row, row, Height, cudaMemcpyHostToDevice);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {dense, cudaCreateChannelDesc<float>(), row * Height};
    show<float>("linear", resource, Fetch, false, false);
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {padded, cudaCreateChannelDesc<float>(), Width, Height, pitch};
    show<float>("pitched", resource, Plane, false, true);
    cudaFree(dense);
    cudaFree(padded);
}

int main() {
    over_memory();
    over_array<float, float, float>("line", Line, false);
    over_array<float2, float, float2>("plane of pairs", Plane, false);
    over_array<float, float, float>("volume", Volume, false);
    over_array<float, float, float>("layers", Layers, false);
    over_array<int, int, int>("integers", Plane, false);
    over_array<uchar4, unsigned char, uchar4>("pixels", Plane, false);
    over_array<uchar4, unsigned char, float4>("scaled pixels", Plane, true);
    over_array<signed char, signed char, float>("scaled signed bytes", Plane, true);
    over_array<unsigned short, unsigned short, float>("scaled words", Volume, true);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
