// cuda::atomic and cuda::atomic_ref. An order that releases is a fence before the operation.

namespace cuda {

enum thread_scope {
    thread_scope_system = 0,
    thread_scope_device = 1,
    thread_scope_block = 2,
    thread_scope_thread = 10
};
enum memory_order {
    memory_order_relaxed,
    memory_order_consume,
    memory_order_acquire,
    memory_order_release,
    memory_order_acq_rel,
    memory_order_seq_cst
};

void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
    if (order < memory_order_release || !__on_device()) return;
    if (scope >= thread_scope_block) __threadfence_block();
    else __threadfence();
}

// What both classes can do. `Word` says where the value is.
#define __ATOMIC_METHOD(name, native) \
    T name(T value, memory_order order = memory_order_seq_cst) const { \
        return atomic_thread_fence(order, Scope), native(this->__address(), value); \
    }
#define __ATOMIC_OPERATOR(op, method) T operator op##=(T value) const { return method(value) op value; }
template <class T, thread_scope Scope, class Word> struct __atomic_operations : Word {
    static_assert(!__is_class(T), "Not supported: atomic structs.");
    typedef T value_type;
    static constexpr bool is_always_lock_free = true;

    using Word::Word;
    bool is_lock_free() const { return true; }
    T load(memory_order = memory_order_seq_cst) const { return *this->__address(); }
    operator T() const { return load(); }
    void store(T value, memory_order order = memory_order_seq_cst) const {
        atomic_thread_fence(order, Scope);
        __sync_lock_test_and_set(this->__address(), value);
    }
    __ATOMIC_METHOD(exchange, __sync_lock_test_and_set)
    __ATOMIC_METHOD(fetch_add, __sync_fetch_and_add)
    __ATOMIC_METHOD(fetch_sub, __sync_fetch_and_sub)
    __ATOMIC_METHOD(fetch_and, __sync_fetch_and_and)
    __ATOMIC_METHOD(fetch_or, __sync_fetch_and_or)
    __ATOMIC_METHOD(fetch_xor, __sync_fetch_and_xor)
    __ATOMIC_METHOD(fetch_min, __sync_fetch_and_min)
    __ATOMIC_METHOD(fetch_max, __sync_fetch_and_max)
    __ATOMIC_OPERATOR(+, fetch_add)
    __ATOMIC_OPERATOR(-, fetch_sub)
    __ATOMIC_OPERATOR(&, fetch_and)
    __ATOMIC_OPERATOR(|, fetch_or)
    __ATOMIC_OPERATOR(^, fetch_xor)
    T operator++() const { return fetch_add(1) + 1; }
    T operator--() const { return fetch_sub(1) - 1; }
    T operator++(int) const { return fetch_add(1); }
    T operator--(int) const { return fetch_sub(1); }

    bool compare_exchange_strong(
        T &expected, T value, memory_order order = memory_order_seq_cst,
        memory_order = memory_order_seq_cst) const {
        atomic_thread_fence(order, Scope);
        T found = __sync_val_compare_and_swap(this->__address(), expected, value);
        if (found == expected) return true;
        expected = found;
        return false;
    }
    bool compare_exchange_weak(
        T &expected, T value, memory_order order = memory_order_seq_cst,
        memory_order = memory_order_seq_cst) const {
        return compare_exchange_strong(expected, value, order);
    }

    void wait(T old, memory_order = memory_order_seq_cst) const { while (load() == old) {} }
    void notify_one() const {}
    void notify_all() const {}
};

template <class T> struct __own_word {
    T __value;

    __own_word() = default;
    __own_word(T value) : __value(value) {}
    volatile T *__address() const { return (volatile T *)&__value; }
};

template <class T> struct __borrowed_word {
    T *__pointer;

    __borrowed_word(T *pointer) : __pointer(pointer) {}
    volatile T *__address() const { return __pointer; }
};

template <class T, thread_scope Scope = thread_scope_system>
struct atomic : __atomic_operations<T, Scope, __own_word<T>> {
    atomic() = default;
    atomic(T value) : __atomic_operations<T, Scope, __own_word<T>>(value) {}
    atomic(const atomic &) = delete;
    T operator=(T value) { return this->store(value), value; }
};

template <class T, thread_scope Scope = thread_scope_system>
struct atomic_ref : __atomic_operations<T, Scope, __borrowed_word<T>> {
    explicit atomic_ref(T &value) : __atomic_operations<T, Scope, __borrowed_word<T>>(&value) {}
    T operator=(T value) const { return this->store(value), value; }
};

namespace std {
using cuda::atomic_thread_fence;
using cuda::memory_order;
using cuda::memory_order_relaxed;
using cuda::memory_order_consume;
using cuda::memory_order_acquire;
using cuda::memory_order_release;
using cuda::memory_order_acq_rel;
using cuda::memory_order_seq_cst;
template <class T> using atomic = cuda::atomic<T>;
template <class T> using atomic_ref = cuda::atomic_ref<T>;
}

}
