// The kernel of the Mapping view. Its Rust reference is in src/labs/mapping/sharing.rs.

__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Each thread notes what it reads in `seen`, waits, and adds 1. The wait lets the CPU read first; the
// count of turns ends it even if the timer stands still.
extern "C" __global__ void add_one_late(volatile unsigned *values, unsigned *seen, unsigned long long delay_ns) {
    unsigned value = values[threadIdx.x];
    seen[threadIdx.x] = value;
    unsigned long long start = nanoseconds();
    for (int turn = 0; turn < (1 << 22) && nanoseconds() - start < delay_ns; turn++) {}
    values[threadIdx.x] = value + 1;
}
