// How the threads of a kernel meet: barriers, fences, votes and shuffles.

constexpr int warpSize = 32;

void __syncthreads();
int __syncthreads_count(int predicate);
int __syncthreads_and(int predicate);
int __syncthreads_or(int predicate);
void __syncwarp(unsigned mask = 0xffffffff);

void __threadfence();
void __threadfence_block();
void __threadfence_system();
void __trap();
void __nanosleep(unsigned) {}

unsigned __activemask();
unsigned __ballot_sync(unsigned mask, int predicate);
int __all_sync(unsigned mask, int predicate);
int __any_sync(unsigned mask, int predicate);
int __uni_sync(unsigned mask, int predicate) {
    unsigned yes = __ballot_sync(mask, predicate);
    return yes == __ballot_sync(mask, 1) || yes == 0;
}

#define __EXCHANGES(T) \
    T __shfl_sync(unsigned mask, T value, int lane, int width = 32); \
    T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32); \
    T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32); \
    T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = 32); \
    unsigned __match_any_sync(unsigned mask, T value);
__EXCHANGES(int)
__EXCHANGES(unsigned)
__EXCHANGES(long)
__EXCHANGES(unsigned long)
__EXCHANGES(long long)
__EXCHANGES(unsigned long long)
__EXCHANGES(float)
__EXCHANGES(double)

template <class T> unsigned __match_all_sync(unsigned mask, T value, int *all_match) {
    *all_match = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *all_match ? mask : 0;
}

int __reduce_add_sync(unsigned mask, int value);
int __reduce_min_sync(unsigned mask, int value);
int __reduce_max_sync(unsigned mask, int value);
unsigned __reduce_add_sync(unsigned mask, unsigned value);
unsigned __reduce_min_sync(unsigned mask, unsigned value);
unsigned __reduce_max_sync(unsigned mask, unsigned value);
unsigned __reduce_and_sync(unsigned mask, unsigned value);
unsigned __reduce_or_sync(unsigned mask, unsigned value);
unsigned __reduce_xor_sync(unsigned mask, unsigned value);

// What older programs call. They meant the lanes that are running.
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)
#define __any(predicate) __any_sync(__activemask(), predicate)

// Loads and stores with a hint for the caches.
template <class T> T __ldg(const T *address) { return *address; }
template <class T> T __ldca(const T *address) { return *address; }
template <class T> T __ldcg(const T *address) { return *address; }
template <class T> T __ldcs(const T *address) { return *address; }
template <class T> T __ldlu(const T *address) { return *address; }
template <class T> T __ldcv(const T *address) { return *address; }
template <class T, class Value> void __stwb(T *address, Value value) { *address = value; }
template <class T, class Value> void __stcg(T *address, Value value) { *address = value; }
template <class T, class Value> void __stcs(T *address, Value value) { *address = value; }
template <class T, class Value> void __stwt(T *address, Value value) { *address = value; }
