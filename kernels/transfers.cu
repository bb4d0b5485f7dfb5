// The kernels that transfers are timed and verified with. References: src/labs/timing/kernels.rs.
//
// Test data is a pattern: word i of a buffer holds i * PATTERN_STEP + seed. The step is odd, so a word that
// lands in the wrong place is as wrong as one that changed.

typedef unsigned long long u64;

constexpr unsigned PATTERN_STEP = 0x9E3779B1u;
constexpr unsigned ROW_THREADS = 256, LOADS_PER_THREAD = 8;

__device__ u64 thread_index() { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned pattern(u64 word, unsigned seed) { return (unsigned)word * PATTERN_STEP + seed; }
__device__ unsigned char pattern_byte(u64 at, unsigned seed) { return pattern(at / 4, seed) >> at % 4 * 8; }

__device__ unsigned nonzero_bytes(unsigned word) { return __popc(__vcmpne4(word, 0)) / 8; }

// One 16-byte word per thread. On an H100, unrolling, grid-stride loops and cache hints were no faster, on the
// card or across the link.
extern "C" __global__ void copy_bytes(uint4 *to, const uint4 *from, u64 bytes) {
    u64 i = thread_index();
    if (i < bytes / 16) {
        to[i] = from[i];
        return;
    }
#pragma unroll 1
    for (u64 at = i * 16; at < bytes; at++) ((char *)to)[at] = ((const char *)from)[at];
}

extern "C" __global__ void fill_pattern(uint4 *to, u64 bytes, unsigned seed) {
    u64 i = thread_index(), word = i * 4;
    if (i < bytes / 16) {
        to[i] = {pattern(word, seed), pattern(word + 1, seed), pattern(word + 2, seed), pattern(word + 3, seed)};
        return;
    }
#pragma unroll 1
    for (u64 at = i * 16; at < bytes; at++) ((unsigned char *)to)[at] = pattern_byte(at, seed);
}

// Adds to *wrong the bytes that differ from the pattern.
extern "C" __global__ void count_wrong(const uint4 *from, u64 bytes, unsigned seed, u64 *wrong) {
    u64 i = thread_index(), word = i * 4, count = 0;
    if (i < bytes / 16) {
        uint4 got = from[i];
        unsigned x = got.x ^ pattern(word, seed), y = got.y ^ pattern(word + 1, seed);
        unsigned z = got.z ^ pattern(word + 2, seed), w = got.w ^ pattern(word + 3, seed);
        if (x | y | z | w) count = nonzero_bytes(x) + nonzero_bytes(y) + nonzero_bytes(z) + nonzero_bytes(w);
    } else {
#pragma unroll 1
        for (u64 at = i * 16; at < bytes; at++) count += ((const unsigned char *)from)[at] != pattern_byte(at, seed);
    }
    if (count) atomicAdd(wrong, count);
}

// Each block reads one row, a word per thread at a time, and counts the bytes of words that differ from the pattern.
extern "C" __global__ void read_rows(const unsigned *from, unsigned first_word, unsigned pitch_words,
                                     unsigned stride_words, unsigned seed, u64 *wrong) {
    unsigned start = first_word + blockIdx.x * pitch_words + threadIdx.x * stride_words;
    unsigned step = ROW_THREADS * stride_words, got[LOADS_PER_THREAD], count = 0;
#pragma unroll
    for (unsigned k = 0; k < LOADS_PER_THREAD; k++) got[k] = from[start + k * step];
#pragma unroll
    for (unsigned k = 0; k < LOADS_PER_THREAD; k++) count += got[k] != pattern(start + k * step, seed);
    if (count) atomicAdd(wrong, 4ull * count);
}

// Stands in for real work by adding `rounds` to each word. The factor is 1, which the compiler cannot know.
extern "C" __global__ void compute(unsigned *words, u64 count, unsigned rounds, unsigned factor) {
    u64 i = thread_index();
    if (i >= count) return;
    unsigned word = words[i];
    for (unsigned round = 0; round < rounds; round++) word = word * factor + 1;
    words[i] = word;
}

// One block follows a chain of pointers, so each load waits for the one before.
extern "C" __global__ void chase(const u64 *node, unsigned hops, unsigned block, u64 *end) {
    if (blockIdx.x != block) return;
#pragma unroll 1
    for (unsigned hop = 0; hop < hops; hop++) node = (const u64 *)*node;
    *end = (u64)node;
}
