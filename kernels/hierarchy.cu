// The kernels that time each level of memory. References: src/labs/hierarchy/kernels.rs.
//
// Loads are written in PTX, which names the caches that they may use and keeps the compiler from dropping them.

typedef unsigned long long u64;

constexpr unsigned THREADS = 1024;
constexpr unsigned LOADS_IN_FLIGHT = 4;
constexpr unsigned LINE_BYTES = 128, SECTOR_BYTES = 32;

// One timed run of dependent loads, and the node that it reached.
struct Lap {
    u64 cycles, nanoseconds, end;
};

__device__ u64 nanoseconds() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now) : : "memory");
    return now;
}

__device__ u64 next_global(u64 node) {
    asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(node));
    return node;
}

__device__ unsigned next_shared(unsigned node) {
    asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(node));
    return node;
}

// Each load gives the address of the next, so no arithmetic is timed and no two loads overlap.
template <class Node, Node next(Node)> __device__ void time_laps(Node node, unsigned hops, unsigned count, Lap *laps) {
#pragma unroll 1
    for (unsigned lap = 0; lap < count; lap++) {
        u64 start_nanoseconds = nanoseconds();
        u64 start_cycles = clock64();
#pragma unroll 16
        for (unsigned hop = 0; hop < hops; hop++) node = next(node);
        // The store waits for the last load.
        *(volatile u64 *)&laps[lap].end = node;
        u64 end_cycles = clock64();
        laps[lap].nanoseconds = nanoseconds() - start_nanoseconds;
        laps[lap].cycles = end_cycles - start_cycles;
    }
}

// Makes a ring of pointers that goes through each cache line in strides, and then `step` lines further on.
extern "C" __global__ void link_ring(u64 base, unsigned lines, unsigned stride_bytes, unsigned step) {
    u64 line = (u64)blockIdx.x * blockDim.x + threadIdx.x;
    if (line >= lines) return;
    u64 node = base + line * LINE_BYTES;
    for (; (node + stride_bytes - base) % LINE_BYTES; node += stride_bytes) *(u64 *)node = node + stride_bytes;
    *(u64 *)node = base + (line + step) % lines * LINE_BYTES;
}

// One thread follows the ring from its first line. Before that, the whole block loads the `warm` lines that lead
// up to it, which leaves the caches as if that thread had been going round for ever.
extern "C" __global__ void __launch_bounds__(THREADS) chase_ring(u64 base, unsigned lines, unsigned stride_bytes,
                                                                 unsigned step, unsigned warm, unsigned hops,
                                                                 unsigned count, Lap *laps) {
    unsigned line = ((u64)lines - warm % lines + threadIdx.x) * step % lines;
    unsigned jump = (u64)THREADS * step % lines;
    u64 mixed = 0;
    for (unsigned load = threadIdx.x; load < warm; load += THREADS) {
        for (unsigned at = 0; at < LINE_BYTES; at += max(stride_bytes, SECTOR_BYTES)) {
            mixed ^= next_global(base + (u64)line * LINE_BYTES + at);
        }
        line += jump;
        if (line >= lines) line -= lines;
    }
    // Addresses are even, so this never stores. It makes each thread wait for its loads.
    if (mixed == 1) laps->end = 0;
    __syncthreads();
    if (threadIdx.x == 0) time_laps<u64, next_global>(base, hops, count, laps);
}

extern "C" __global__ void chase_shared(unsigned hops, unsigned count, Lap *laps) {
    __shared__ unsigned ring[THREADS];
    unsigned base = __cvta_generic_to_shared(ring);
    ring[threadIdx.x] = base + (threadIdx.x + 1) % THREADS * 4;
    __syncthreads();
    if (threadIdx.x == 0) time_laps<unsigned, next_shared>(base, hops, count, laps);
}

#define LOAD_VECTOR(instruction, constraint, address)                                                                 \
    uint4 got;                                                                                                        \
    asm volatile(instruction ".v4.u32 {%0, %1, %2, %3}, [%4];"                                                        \
                 : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w)                                                 \
                 : constraint(address));                                                                              \
    return got;

__device__ uint4 load_through_l1(const uint4 *from) { LOAD_VECTOR("ld.global.ca", "l", from) }
__device__ uint4 load_past_l1(const uint4 *from) { LOAD_VECTOR("ld.global.cg", "l", from) }
__device__ uint4 load_shared(unsigned from) { LOAD_VECTOR("ld.volatile.shared", "r", from) }

__device__ unsigned fold(uint4 vector) { return vector.x ^ vector.y ^ vector.z ^ vector.w; }

// Gives the loads a use. What is stored means nothing.
__device__ void keep(unsigned mixed, unsigned *sink) {
    if (mixed == 0x9E3779B1u) *sink = mixed;
}

// Reads every `step`-th vector from `at` on, and starts again from `first` at the end.
template <uint4 load(const uint4 *)>
__device__ void read_round(const uint4 *from, unsigned vectors, unsigned first, unsigned at, unsigned step,
                           unsigned loads, unsigned *sink) {
    unsigned mixed = 0;
#pragma unroll 1
    for (unsigned done = 0; done < loads; done += LOADS_IN_FLIGHT) {
        uint4 got[LOADS_IN_FLIGHT];
#pragma unroll
        for (unsigned k = 0; k < LOADS_IN_FLIGHT; k++) {
            got[k] = load(from + at);
            at += step;
            if (at >= vectors) at = first;
        }
#pragma unroll
        for (unsigned k = 0; k < LOADS_IN_FLIGHT; k++) mixed ^= fold(got[k]);
    }
    keep(mixed, sink);
}

// Every block reads the whole working set through its own L1, each from another place in it.
extern "C" __global__ void __launch_bounds__(THREADS) read_whole(const uint4 *from, unsigned vectors, unsigned loads,
                                                                 unsigned *sink) {
    unsigned first = threadIdx.x % vectors;
    unsigned rows = max(vectors / THREADS, 1u);
    read_round<load_through_l1>(from, vectors, first, first + blockIdx.x % rows * THREADS, THREADS, loads, sink);
}

// The threads divide the working set among them. All the L1s together would hold much of it, so they are passed by.
extern "C" __global__ void __launch_bounds__(THREADS) read_divided(const uint4 *from, unsigned vectors, unsigned loads,
                                                                   unsigned *sink) {
    unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) % vectors;
    read_round<load_past_l1>(from, vectors, first, first, gridDim.x * blockDim.x, loads, sink);
}

// Neighbouring threads read neighbouring vectors, so no two meet in a bank.
extern "C" __global__ void __launch_bounds__(THREADS) read_shared(unsigned loads, unsigned *sink) {
    __shared__ uint4 tile[THREADS];
    tile[threadIdx.x] = make_uint4(threadIdx.x, loads, 0, 0);
    __syncthreads();
    unsigned base = __cvta_generic_to_shared(tile);
    unsigned mixed = 0;
#pragma unroll 2
    for (unsigned done = 0; done < loads; done += LOADS_IN_FLIGHT) {
#pragma unroll
        for (unsigned k = 0; k < LOADS_IN_FLIGHT; k++) mixed ^= fold(load_shared(base + (threadIdx.x ^ 32 * k) * 16));
    }
    keep(mixed, sink);
}
