// Uses cooperative groups and scoped atomics, and prints a digest of what each thread saw.
#include <cstdio>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>

namespace cg = cooperative_groups;
const int Results = 32;

__device__ int sum_in(cg::thread_group group, int *room, int value) {
    int rank = group.thread_rank();
    for (int half = group.size() / 2; half > 0; half /= 2) {
        room[rank] = value;
        group.sync();
        if (rank < half) value += room[rank + half];
        group.sync();
    }
    return rank == 0 ? value : 0;
}

__global__ void compute(unsigned *digests) {
    __shared__ int room[64];
    __shared__ int arrivals;
    cg::grid_group grid = cg::this_grid();
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    cg::thread_group four = cg::tiled_partition(block, 4);
    int rank = block.thread_rank();
    int value = (grid.thread_rank() * 29 + 5) % 97;
    if (rank == 0) arrivals = 0;
    int by_block = sum_in(block, room, value);
    int by_four = sum_in(four, room + rank / 4 * 4, value);
    atomicAdd_block(&arrivals, 1);
    cg::sync(block);

    cg::coalesced_group odd = cg::binary_partition(warp, value % 2 == 1);
    cg::coalesced_group alike = cg::labeled_partition(warp, value % 3);
    int2 moved = eight.shfl_down(make_int2(value, rank), 3);
    unsigned results[Results] = {
        (unsigned)grid.size(), (unsigned)grid.block_rank(), block.size(), block.group_index().y,
        block.thread_index().y, (unsigned)by_block, (unsigned)by_four, (unsigned)arrivals,
        warp.meta_group_rank(), eight.meta_group_rank(), eight.meta_group_size(), eight.thread_rank(),
        (unsigned)eight.shfl(value, 2), (unsigned)eight.shfl_up(value, 1), (unsigned)warp.shfl_xor(value, 9),
        (unsigned)(moved.x + moved.y), eight.ballot(value > 40), (unsigned)eight.any(value > 90),
        eight.match_any(value % 2), (unsigned)cg::reduce(warp, value, cg::plus<int>()),
        (unsigned)cg::reduce(eight, value, cg::less<int>()),
        __float_as_uint(cg::reduce(warp, 1.0f / (value + 1), cg::plus<float>())),
        (unsigned)cg::inclusive_scan(eight, value), (unsigned)cg::exclusive_scan(warp, value),
        odd.size(), odd.thread_rank(), (unsigned)odd.shfl(value, 0), odd.ballot(value > 40),
        (unsigned)cg::reduce(odd, value, cg::greater<int>()), alike.size(), (unsigned)alike.shfl_down(value, 1),
        (unsigned)cg::reduce(alike, value, cg::plus<int>()),
    };
    for (int k = 0; k < Results; k++) {
        cuda::atomic_ref<unsigned, cuda::thread_scope_device> digest(digests[k]);
        digest.fetch_add(results[k] * (2 * (unsigned)grid.thread_rank() + 1), cuda::memory_order_relaxed);
    }
}

// The last block to arrive adds up what the others left.
__global__ void hand_over(int *parts, cuda::atomic<int, cuda::thread_scope_device> *arrived, int *total) {
    parts[blockIdx.x] = 10 * blockIdx.x;
    if (arrived->fetch_add(1, cuda::memory_order_acq_rel) + 1 < (int)gridDim.x) return;
    *total = arrived->load();
    for (unsigned i = 0; i < gridDim.x; i++) *total += parts[i];
}

int main() {
    unsigned *digests, found[Results];
    cudaMalloc(&digests, sizeof found);
    cudaMemset(digests, 0, sizeof found);
    compute<<<dim3(2, 2), dim3(16, 4)>>>(digests);
    cudaMemcpy(found, digests, sizeof found, cudaMemcpyDeviceToHost);
    for (int k = 0; k < Results; k++) printf("%d: %u\n", k, found[k]);

    int *words = (int *)digests, total;
    cudaMemset(words, 0, sizeof found);
    hand_over<<<5, 1>>>(words + 2, (cuda::atomic<int, cuda::thread_scope_device> *)words, words + 1);
    cudaMemcpy(&total, words + 1, sizeof total, cudaMemcpyDeviceToHost);
    printf("total %d\n", total);
    cudaFree(digests);
}
