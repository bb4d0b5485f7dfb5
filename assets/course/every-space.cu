#include <stdio.h>
#define N 32
__constant__ float weight[2];

__global__ void blur(float *out, const float *in) {
    __shared__ float tile[N];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads();
    float next = tile[(t + 1) % N];
    out[t] = weight[0] * tile[t] + weight[1] * next;
}

int main() {
    float w[2] = {0.75f, 0.25f}, host[N], *in, *out;
    for (int i = 0; i < N; i++) host[i] = i;
    cudaMalloc(&in, sizeof(host));
    cudaMalloc(&out, sizeof(host));
    cudaMemcpyToSymbol(weight, w, sizeof(w));
    cudaMemcpy(in, host, sizeof(host), cudaMemcpyDefault);
    blur<<<1, N>>>(out, in);
    cudaMemcpy(host, out, sizeof(host), cudaMemcpyDefault);
    printf("first: %g\n", host[0]);
    cudaFree(in);
    cudaFree(out);
}
