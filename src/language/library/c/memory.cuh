// Allocation, and work on many bytes at once.

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void *aligned_alloc(size_t, size_t);
void *memalign(size_t, size_t);
void *valloc(size_t bytes) { return memalign(4096, bytes); }
int posix_memalign(void **, size_t, size_t);
void free(void *);
size_t __largest_allocation();

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void bzero(void *to, size_t bytes) { memset(to, 0, bytes); }

// The library's own moves, which no rule takes for the program's `memcpy` or `memset`.
void *__copy_bytes(void *to, const void *from, size_t bytes);
void __repeat_bytes(void *to, const void *item, size_t item_bytes, size_t count);

// sys/mman.h. Only anonymous memory can be mapped.
#define PROT_NONE 0
#define PROT_READ 1
#define PROT_WRITE 2
#define MAP_SHARED 1
#define MAP_PRIVATE 2
#define MAP_ANONYMOUS 0x20
#define MAP_ANON MAP_ANONYMOUS
#define MAP_LOCKED 0x2000
#define MAP_NORESERVE 0x4000
#define MAP_POPULATE 0x8000
#define MAP_FAILED ((void *)-1)
void *mmap(void *wanted, size_t bytes, int protection, int flags, int file, off_t offset);
int munmap(void *, size_t);
int mlock(const void *, size_t) { return 0; }
int munlock(const void *, size_t) { return 0; }
