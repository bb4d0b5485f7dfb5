// The atomic functions of kernels, and those of the host's compiler.

// Each is atomic for the device, for the block alone, or for the host too.
#define __ATOMIC(T, name, ...) \
    T name(T *address, __VA_ARGS__); \
    T name##_block(T *address, __VA_ARGS__); \
    T name##_system(T *address, __VA_ARGS__);
#define __INTEGER_ATOMICS(T) \
    __ATOMIC(T, atomicMin, T value) \
    __ATOMIC(T, atomicMax, T value) \
    __ATOMIC(T, atomicAnd, T value) \
    __ATOMIC(T, atomicOr, T value) \
    __ATOMIC(T, atomicXor, T value)
#define __WORD_ATOMICS(T) \
    __INTEGER_ATOMICS(T) \
    __ATOMIC(T, atomicAdd, T value) \
    __ATOMIC(T, atomicExch, T value) \
    __ATOMIC(T, atomicCAS, T expected, T value)
__WORD_ATOMICS(int)
__WORD_ATOMICS(unsigned)
__WORD_ATOMICS(unsigned long long)
__INTEGER_ATOMICS(long long)
__ATOMIC(int, atomicSub, int value)
__ATOMIC(unsigned, atomicSub, unsigned value)
__ATOMIC(unsigned, atomicInc, unsigned most)
__ATOMIC(unsigned, atomicDec, unsigned most)
__ATOMIC(float, atomicAdd, float value)
__ATOMIC(float, atomicExch, float value)
__ATOMIC(double, atomicAdd, double value)
unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value);

// Each member is atomic by itself.
float2 atomicAdd(float2 *address, float2 value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}
float4 atomicAdd(float4 *address, float4 value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
            atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}

// The same for any scalar, on either side. Only the pointer decides the type.
template <class T> struct __operand { typedef T type; };
#define __ANY_ATOMIC(name) template <class T> T name(volatile T *address, typename __operand<T>::type value);
__ANY_ATOMIC(__sync_fetch_and_add)
__ANY_ATOMIC(__sync_fetch_and_sub)
__ANY_ATOMIC(__sync_fetch_and_and)
__ANY_ATOMIC(__sync_fetch_and_or)
__ANY_ATOMIC(__sync_fetch_and_xor)
__ANY_ATOMIC(__sync_fetch_and_min)
__ANY_ATOMIC(__sync_fetch_and_max)
__ANY_ATOMIC(__sync_lock_test_and_set)
template <class T>
T __sync_val_compare_and_swap(
    volatile T *address, typename __operand<T>::type expected, typename __operand<T>::type value);

template <class T> T __sync_add_and_fetch(volatile T *address, typename __operand<T>::type value) {
    return __sync_fetch_and_add(address, value) + value;
}
template <class T> T __sync_sub_and_fetch(volatile T *address, typename __operand<T>::type value) {
    return __sync_fetch_and_sub(address, value) - value;
}
template <class T>
bool __sync_bool_compare_and_swap(
    volatile T *address, typename __operand<T>::type expected, typename __operand<T>::type value) {
    return __sync_val_compare_and_swap(address, expected, value) == expected;
}
void __sync_synchronize() {}
