// Allocating into a struct on the device
//
// `cudaMalloc` runs on the CPU and stores the new address wherever its first argument points.
// `&list->items` is a place in the card's memory, so that store is a segmentation fault.
//
// The struct is filled in on the host, device pointer and all, and then copied over. The host's copy is
// also how the inner buffer is read back and freed.
#include <stdio.h>
#define N 32
struct List { int *items; int count; };

__global__ void fill(List *list) {
    list->items[threadIdx.x] = 10 * threadIdx.x;
}

int main() {
    List *list, draft = {NULL, N};
    cudaMalloc(&list, sizeof(List));
#if FIXED
    cudaMalloc(&draft.items, N * sizeof(int));
    cudaMemcpy(list, &draft, sizeof(List),
               cudaMemcpyHostToDevice);
#else
    cudaMalloc(&list->items, N * sizeof(int));
#endif
    fill<<<1, N>>>(list);
    int last = 0;
    cudaMemcpy(&last, draft.items + N - 1, sizeof(int),
               cudaMemcpyDeviceToHost);
    printf("last item: %d\n", last);
    cudaFree(draft.items);
    cudaFree(list);
}
