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
    const struct cudaResourceViewDesc *view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);

// Which function reads. The machine knows them by these numbers.
enum __texture_form { __tex1Dfetch, __tex1D, __tex2D, __tex3D, __tex1DLayered, __tex2DLayered };

// Gives one channel of a texel, in the type of `like`. A layer goes in the place of `z`.
template <class Channel, class X>
Channel __texture_read(
    cudaTextureObject_t texture, __texture_form form, X x, float y, float z, Channel like, int channel);

template <class T, bool is_vector = __is_class(T)> struct __texel {
    template <class X>
    static T read(cudaTextureObject_t texture, __texture_form form, X x, float y, float z) {
        return __texture_read(texture, form, x, y, z, T(), 0);
    }
};
template <class T> struct __texel<T, true> {
    template <class X>
    static T read(cudaTextureObject_t texture, __texture_form form, X x, float y, float z) {
        typedef decltype(T::x) Channel;
        T texel;
        for (int channel = 0; channel < (int)(sizeof(T) / sizeof(Channel)); channel++) {
            ((Channel *)&texel)[channel] = __texture_read(texture, form, x, y, z, Channel(), channel);
        }
        return texel;
    }
};

// Each function returns its texel, or stores it through a pointer.
#define __TEXTURE_FUNCTION(name, coordinates, ...) \
    template <class T> T name(cudaTextureObject_t texture, __VA_ARGS__) { \
        return __texel<T>::read(texture, __##name, __UNWRAPPED coordinates); \
    } \
    template <class T> void name(T *texel, cudaTextureObject_t texture, __VA_ARGS__) { \
        *texel = __texel<T>::read(texture, __##name, __UNWRAPPED coordinates); \
    }
#define __UNWRAPPED(...) __VA_ARGS__
__TEXTURE_FUNCTION(tex1Dfetch, (index, 0, 0), int index)
__TEXTURE_FUNCTION(tex1D, (x, 0, 0), float x)
__TEXTURE_FUNCTION(tex2D, (x, y, 0), float x, float y)
__TEXTURE_FUNCTION(tex3D, (x, y, z), float x, float y, float z)
__TEXTURE_FUNCTION(tex1DLayered, (x, 0, layer), float x, int layer)
__TEXTURE_FUNCTION(tex2DLayered, (x, y, layer), float x, float y, int layer)
