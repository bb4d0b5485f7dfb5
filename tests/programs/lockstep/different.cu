// Signed overflow is undefined: the model wraps, and the compiler assumes that it cannot happen.
__global__ void grows(int *answer, int x) { *answer = x + 1 > x ? 100 : 200; }

int main() {
    int *answer;
    cudaMalloc(&answer, sizeof *answer);
    grows<<<1, 1>>>(answer, 2147483647);
    cudaFree(answer);
}
