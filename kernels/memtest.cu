// The kernels of the memory test. References: src/labs/memtest/kernels.rs.
//
// A word is 8 bytes. What it should hold follows from its address, so nothing is compared with other memory.

typedef unsigned long long u64;

constexpr unsigned LOG_ENTRIES = 1024;
constexpr unsigned MAP_CELLS = 2048;

enum Pattern : unsigned { OWN_ADDRESS, ONES_AND_ZEROS, RANDOM };

struct Log {
    u64 wrong_reads;
    struct {
        u64 offset, found;
    } entries[LOG_ENTRIES];
    // These are marked even when the entries have run out.
    unsigned char wrong_cells[MAP_CELLS];
};

// One launch's part of a sweep.
struct Span {
    ulonglong2 *words;
    // Where `words` lies in the tested memory.
    u64 offset;
    unsigned vectors;
    Pattern pattern;
    u64 seed;
    // All ones for the pattern's inverse.
    u64 mask;
    unsigned is_descending;
    unsigned cell_shift;
    Log *log;
};

__device__ u64 word_for(const Span &span, u64 address) {
    if (span.pattern == OWN_ADDRESS) return address ^ span.mask;
    if (span.pattern == ONES_AND_ZEROS) return span.mask;
    u64 mixed = (address ^ span.seed) * 0x9E3779B97F4A7C15ull;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ull;
    return mixed ^ mixed >> 32 ^ span.mask;
}

__device__ void note(const Span &span, u64 word, u64 found) {
    u64 offset = span.offset + word * 8;
    span.log->wrong_cells[offset >> span.cell_shift] = 1;
    u64 entry = atomicAdd(&span.log->wrong_reads, 1);
    if (entry < LOG_ENTRIES) span.log->entries[entry] = {offset, found};
}

// Two words for each thread. On an H100, more of them were a little slower.
template <bool READS, bool WRITES> __device__ void sweep(const Span &span) {
    unsigned block = span.is_descending ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    unsigned at = block * blockDim.x + threadIdx.x;
    if (at >= span.vectors) return;
    u64 address = (u64)(span.words + at);
    ulonglong2 right = {word_for(span, address), word_for(span, address + 8)};
    ulonglong2 found = READS ? __ldcg(span.words + at) : right;
    if (WRITES) __stcg(span.words + at, READS ? ulonglong2{~right.x, ~right.y} : right);
    if (found.x != right.x) note(span, 2ull * at, found.x);
    if (found.y != right.y) note(span, 2ull * at + 1, found.y);
}

#define SWEEP_KERNEL(name, reads, writes)                                                                             \
    extern "C" __global__ void name(ulonglong2 *words, u64 offset, unsigned vectors, Pattern pattern, u64 seed,       \
                                    u64 mask, unsigned is_descending, unsigned cell_shift, Log *log) {                \
        sweep<reads, writes>({words, offset, vectors, pattern, seed, mask, is_descending, cell_shift, log});          \
    }

SWEEP_KERNEL(write_words, false, true)
// Verifies each word, and writes its inverse.
SWEEP_KERNEL(invert_words, true, true)
SWEEP_KERNEL(verify_words, true, false)

// Reads memory only to push other lines out of the L2 cache. `never` is 0, which the compiler cannot know.
extern "C" __global__ void displace_cache(const uint4 *from, unsigned vectors, unsigned never, unsigned *sink) {
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= vectors) return;
    uint4 got = __ldcg(from + at);
    if ((got.x ^ got.y ^ got.z ^ got.w) & never) *sink = 0;
}
