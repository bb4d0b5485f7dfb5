// The runtime's answers to calls that fail harmlessly, and its less common transfers.
#include <cstdio>
#include <cstdlib>

#define SHOW(call) { cudaError_t e = (call); printf("%d: %s, %s\n", __LINE__, cudaGetErrorName(e), cudaGetErrorString(e)); }

__global__ void bump(int **rows) { rows[blockIdx.x][threadIdx.x] += 1; }

int main() {
    char *huge = (char *)16, *none;
    SHOW(cudaMalloc(&huge, 1ull << 40));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&none, 0));
    printf("%d %d\n", huge == NULL, none == NULL);
    SHOW(cudaFree(NULL));
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    unsigned flags;
    cudaGetDeviceFlags(&flags);
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    int lanes;
    cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
    printf("%u %d %d %zu %d %d.%d\n", flags, card.canMapHostMemory, card.maxThreadsPerBlock, card.textureAlignment, lanes, card.major, card.minor);

    int *pageable = (int *)calloc(64, sizeof(int)), *alias, **rows;
    SHOW(cudaHostUnregister(pageable));
    SHOW(cudaMemcpy(pageable, pageable + 8, 4, (cudaMemcpyKind)9));
    cudaPointerAttributes attributes;
    SHOW(cudaPointerGetAttributes(&attributes, pageable));
    printf("type %d\n", attributes.type);
    SHOW(cudaHostRegister(pageable, 256, cudaHostRegisterMapped));
    cudaPointerGetAttributes(&attributes, pageable + 1);
    cudaHostGetDevicePointer(&alias, pageable, 0);
    printf("type %d, same %d\n", attributes.type, alias == pageable);
    cudaMallocHost(&rows, 2 * sizeof *rows);
    cudaHostGetFlags(&flags, rows);
    rows[0] = alias, rows[1] = alias + 32;
    bump<<<2, 32>>>(rows);
    SHOW(cudaDeviceSynchronize());
    printf("%u %d\n", flags, pageable[0] + pageable[63]);

    int box[3][4][5], part[2][2][3] = {};
    for (int i = 0; i < 60; i++) box[i / 20][i / 5 % 4][i % 5] = i;
    cudaPitchedPtr volume;
    cudaMalloc3D(&volume, make_cudaExtent(20, 4, 3));
    cudaMemcpy3DParms copy = {0};
    copy.srcPtr = make_cudaPitchedPtr(box, 20, 5, 4), copy.dstPtr = volume;
    copy.extent = make_cudaExtent(20, 4, 3), copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    copy.srcPtr = volume, copy.srcPos = make_cudaPos(4, 2, 1), copy.dstPtr = make_cudaPitchedPtr(part, 12, 3, 2);
    copy.extent = make_cudaExtent(12, 2, 2), copy.kind = cudaMemcpyDefault;
    SHOW(cudaMemcpy3D(&copy));
    printf("%zu %zu %zu: %d %d\n", volume.pitch, volume.xsize, volume.ysize, part[0][0][0], part[1][1][2]);

    cudaEvent_t never, untimed;
    float ms;
    cudaEventCreate(&never);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(untimed);
    SHOW(cudaEventSynchronize(never));
    SHOW(cudaEventElapsedTime(&ms, never, untimed));
    cudaHostUnregister(pageable);
    free(pageable); cudaFreeHost(rows); cudaFree(volume.ptr);
}
