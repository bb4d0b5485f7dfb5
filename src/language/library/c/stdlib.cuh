// The rest of stdlib.h: random numbers, division, sorting and searching.

#define RAND_MAX 2147483647
int rand();
void srand(unsigned);
long random() { return rand(); }
void srandom(unsigned seed) { srand(seed); }
// The seed itself, or a fixed one in place of one from the clock.
unsigned long __untimed(unsigned long seed);

int rand_r(unsigned *seed) {
    unsigned long state = __untimed(*seed);
    int result = 0;
    for (int part = 0; part < 3; part++) {
        state = (state * 1103515245 + 12345) & UINT_MAX;
        result = result << 10 ^ (state >> 16) % (part == 0 ? 2048 : 1024);
    }
    *seed = state;
    return result;
}

unsigned long __state48;
unsigned long __next48() { return __state48 = (__state48 * 0x5deece66d + 11) & 0xffffffffffff; }
void srand48(long seed) { __state48 = (__untimed(seed) & UINT_MAX) << 16 | 0x330e; }
double drand48() { return __next48() / 281474976710656.0; }
long lrand48() { return __next48() >> 17; }

struct div_t { int quot, rem; };
struct ldiv_t { long quot, rem; };
div_t div(int a, int b) { return {a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return {a / b, a % b}; }

typedef int (*__ordering)(const void *, const void *);

// A merge sort, which like glibc's keeps equal elements in order.
void __merge_sort(char *items, char *spare, size_t count, size_t size, __ordering order) {
    if (count < 2) return;
    char *middle = items + count / 2 * size;
    char *end = items + count * size;
    __merge_sort(items, spare, count / 2, size, order);
    __merge_sort(middle, spare, count - count / 2, size, order);

    char *left = items;
    char *right = middle;
    for (char *to = spare; left < middle || right < end; to += size) {
        bool takes_left = right == end || (left < middle && order(left, right) <= 0);
        __copy_bytes(to, takes_left ? left : right, size);
        if (takes_left) left += size;
        else right += size;
    }
    __copy_bytes(items, spare, count * size);
}
void qsort(void *items, size_t count, size_t size, __ordering order) {
    char *spare = (char *)malloc(count * size);
    __merge_sort((char *)items, spare, count, size, order);
    free(spare);
}
void *bsearch(const void *key, const void *items, size_t count, size_t size, __ordering order) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        char *item = (char *)items + middle * size;
        int side = order(key, item);
        if (side == 0) return item;
        if (side < 0) high = middle;
        else low = middle + 1;
    }
    return nullptr;
}
