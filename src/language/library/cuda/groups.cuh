// Cooperative groups: the grid, a block, and groups of lanes within one warp.

namespace cooperative_groups {

unsigned __block_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
unsigned __lane() { return __block_rank() % 32; }

// The lanes of the tile of this size that the running thread is in.
unsigned __tile_mask(unsigned size) { return 0xffffffffu >> (32 - size) << (__lane() & ~(size - 1)); }

// The lane of a group's member, or else the running thread's own.
unsigned __lane_at(unsigned mask, int rank) {
    if (rank < 0 || rank >= __popc(mask)) return __lane();
    for (; rank > 0; rank--) mask &= mask - 1;
    return __ffs(mask) - 1;
}

// One bit for each member of a group, from one bit for each lane.
unsigned __by_rank(unsigned mask, unsigned lanes) {
    unsigned ranks = 0;
    for (int rank = 0; mask != 0; rank++, mask &= mask - 1) {
        ranks |= (unsigned)((lanes & mask & -mask) != 0) << rank;
    }
    return ranks;
}

// Another lane's value of any type. A struct goes a word at a time.
template <class T> T __from_lane(unsigned mask, T value, int lane) {
    if constexpr (__is_class(T)) {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        __copy_bytes(words, &value, sizeof(T));
        for (unsigned &word : words) word = ::__shfl_sync(mask, word, lane);
        __copy_bytes(&value, words, sizeof(T));
        return value;
    } else if constexpr (__is_same(T, float) || __is_same(T, double)) {
        return ::__shfl_sync(mask, value, lane);
    } else {
        return (T)::__shfl_sync(mask, (unsigned long long)value, lane);
    }
}

// A block, or some lanes of a warp.
class thread_group {
public:
    // Its lanes. A block has none.
    unsigned __mask;

    explicit thread_group(unsigned mask) : __mask(mask) {}
    void sync() const { return __mask ? __syncwarp(__mask) : __syncthreads(); }
    unsigned long long size() const { return __mask ? __popc(__mask) : __block_size(); }
    unsigned long long num_threads() const { return size(); }
    unsigned long long thread_rank() const {
        return __mask ? __popc(__mask & ~(0xffffffffu << __lane())) : __block_rank();
    }
};

class thread_block : public thread_group {
public:
    thread_block() : thread_group(0) {}
    static void sync() { return __syncthreads(); }
    static unsigned size() { return __block_size(); }
    static unsigned num_threads() { return __block_size(); }
    static unsigned thread_rank() { return __block_rank(); }
    static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static dim3 dim_threads() { return group_dim(); }
};
thread_block this_thread_block() { return thread_block(); }

// Any lanes of a warp.
class coalesced_group : public thread_group {
public:
    // Its place among the groups that its parent was cut into.
    unsigned __meta_rank, __meta_size;

    explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
        : thread_group(mask), __meta_rank(meta_rank), __meta_size(meta_size) {}
    void sync() const { return __syncwarp(__mask); }
    unsigned size() const { return __popc(__mask); }
    unsigned num_threads() const { return __popc(__mask); }
    unsigned thread_rank() const { return __popc(__mask & ~(0xffffffffu << __lane())); }
    unsigned meta_group_rank() const { return __meta_rank; }
    unsigned meta_group_size() const { return __meta_size; }

    int any(int predicate) const { return __any_sync(__mask, predicate); }
    int all(int predicate) const { return __all_sync(__mask, predicate); }
    unsigned ballot(int predicate) const { return __by_rank(__mask, __ballot_sync(__mask, predicate)); }
    template <class T> unsigned match_any(T value) const {
        return __by_rank(__mask, __match_any_sync(__mask, value));
    }
    template <class T> unsigned match_all(T value, int &all_match) const {
        return __by_rank(__mask, __match_all_sync(__mask, value, &all_match));
    }
    template <class T> T shfl(T value, int rank) const {
        return __from_lane(__mask, value, __lane_at(__mask, rank % size()));
    }
    template <class T> T shfl_up(T value, int distance) const {
        return __from_lane(__mask, value, __lane_at(__mask, thread_rank() - distance));
    }
    template <class T> T shfl_down(T value, int distance) const {
        return __from_lane(__mask, value, __lane_at(__mask, thread_rank() + distance));
    }
};
coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

// Neighbouring lanes, as many as a power of two.
template <unsigned Size, class Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(Size <= 32, "Not supported: tiles of more than 32 threads.");
    static_assert(Size > 0 && (Size & (Size - 1)) == 0, "A tile's size must be a power of two.");

public:
    thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : coalesced_group(__tile_mask(Size), meta_rank, meta_size) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other> &other) : coalesced_group(other) {}
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
    static unsigned thread_rank() { return __block_rank() % Size; }

    template <class T> T shfl(T value, int rank) const {
        return __from_lane(__mask, value, __lane() - thread_rank() + rank % Size);
    }
    template <class T> T shfl_up(T value, unsigned distance) const {
        return __from_lane(__mask, value, __lane() - (distance <= thread_rank() ? distance : 0));
    }
    template <class T> T shfl_down(T value, unsigned distance) const {
        return __from_lane(__mask, value, __lane() + (distance < Size - thread_rank() ? distance : 0));
    }
    template <class T> T shfl_xor(T value, unsigned lane_mask) const {
        return __from_lane(__mask, value, __lane() ^ (lane_mask % Size));
    }
};

template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}
thread_block_tile<1> this_thread() { return thread_block_tile<1>(__block_rank(), __block_size()); }

coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    if (size == 0 || size > 32 || (size & (size - 1)) != 0) __trap();
    unsigned tile = parent.thread_rank() / size;
    unsigned tiles = (parent.size() + size - 1) / size;
    if (parent.__mask == 0) return coalesced_group(__tile_mask(size), tile, tiles);
    unsigned mask = 0;
    for (unsigned rank = tile * size; rank < (tile + 1) * size; rank++) {
        mask |= 1u << __lane_at(parent.__mask, rank);
    }
    return coalesced_group(mask, tile, tiles);
}

coalesced_group binary_partition(const coalesced_group &parent, bool predicate) {
    unsigned yes = __ballot_sync(parent.__mask, predicate);
    if (yes == 0 || yes == parent.__mask) return coalesced_group(parent.__mask);
    return coalesced_group(predicate ? yes : parent.__mask & ~yes, predicate, 2);
}

template <class Label> coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
    unsigned mask = __match_any_sync(parent.__mask, label);
    unsigned leader = __ffs(mask) - 1;
    unsigned leaders = __ballot_sync(parent.__mask, leader == __lane());
    return coalesced_group(mask, __popc(leaders & ~(0xffffffffu << leader)), __popc(leaders));
}

class grid_group {
public:
    // Blocks run one after another in the model, so none can wait for the rest.
    static void sync() { return __unsupported("a barrier for the whole grid (`grid_group::sync`)"); }
    static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long block_rank() {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long size() { return num_blocks() * __block_size(); }
    static unsigned long long num_threads() { return size(); }
    static unsigned long long thread_rank() { return block_rank() * __block_size() + __block_rank(); }
    static dim3 block_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static dim3 group_dim() { return dim_blocks(); }
};
grid_group this_grid() { return grid_group(); }

template <class Group> void sync(const Group &group) { return group.sync(); }
template <class Group> void synchronize(const Group &group) { return group.sync(); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

// What a reduction or a scan can do. `less` and `greater` give the chosen value.
#define __GROUP_OPERATION(name, result) \
    template <class T> struct name { T operator()(T a, T b) const { return result; } };
__GROUP_OPERATION(plus, a + b)
__GROUP_OPERATION(less, b < a ? b : a)
__GROUP_OPERATION(greater, a < b ? b : a)
__GROUP_OPERATION(bit_and, a & b)
__GROUP_OPERATION(bit_or, a | b)
__GROUP_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Operation = plus<T>>
T inclusive_scan(const Group &group, T value, Operation operation = Operation()) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T before = group.shfl_up(value, distance);
        if (distance <= group.thread_rank()) value = operation(value, before);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
T exclusive_scan(const Group &group, T value, Operation operation = Operation()) {
    T before = group.shfl_up(cooperative_groups::inclusive_scan(group, value, operation), 1);
    return group.thread_rank() == 0 ? T() : before;
}

// Its result's type keeps it from taking the place of a program's own `reduce`.
template <class T, class Operation>
auto reduce(const coalesced_group &group, T value, Operation operation)
    -> decltype(T(operation(value, value))) {
    return group.shfl(cooperative_groups::inclusive_scan(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Parent, class T, class Operation>
auto reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation)
    -> decltype(T(operation(value, value))) {
    for (unsigned distance = Size / 2; distance > 0; distance /= 2) {
        value = operation(value, tile.shfl_xor(value, distance));
    }
    return value;
}

}
