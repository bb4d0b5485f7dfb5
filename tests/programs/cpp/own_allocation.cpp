// A program's own `operator new`: of a class, from a pool, and the global one.
#include <cstdio>
#include <cstdlib>
#include <new>

void *operator new(size_t bytes) { return printf("global %zu\n", bytes), malloc(bytes); }

alignas(32) char pool[1024];
size_t used;

template <int Alignment> struct alignas(Alignment) Pooled {
    static void *operator new[](size_t bytes) {
        printf("pool %zu\n", bytes);
        used += 256;
        return pool + used - 256;
    }
    static void operator delete[](void *room) { printf("back at %d\n", int((char *)room - pool)); }
    int number = 0;
    ~Pooled() { printf("~%d\n", number); }
};

struct Noisy {
    ~Noisy() { puts("~Noisy"); }
};

struct Careful : Noisy {
    static void *operator new[](size_t bytes, const std::nothrow_t &) noexcept {
        return printf("careful %zu\n", bytes), malloc(bytes);
    }
    static void operator delete[](void *room) { free(room); }
};

struct Arena {
    alignas(8) char room[64];
};

struct Tenant : Noisy {
    static void *operator new[](size_t bytes, Arena *arena) { return printf("arena %zu\n", bytes), arena->room; }
    static void operator delete[](void *) { puts("kept"); }
};

template <class T> void use_three() {
    T *items = new T[3];
    for (int i = 0; i < 3; i++) items[i].number = i;
    printf("first at %d\n", int((char *)items - pool));
    delete[] items;
}

int main() {
    use_three<Pooled<4>>();
    use_three<Pooled<16>>();
    int *one = new int(1);
    int *several = new int[3]{1, 2, 3};
    Noisy *noisy = new Noisy[2];
    printf("%d\n", *one + several[2]);
    delete one;
    delete[] several;
    delete[] noisy;
    delete[] new (std::nothrow) Careful[2];
    Arena arena;
    delete[] new (&arena) Tenant[2];
}
