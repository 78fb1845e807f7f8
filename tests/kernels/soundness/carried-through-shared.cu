// args: --blockDim=64 --gridDim=1
// expect: defect
// Each iteration swaps `x` for another thread's, by way of shared memory.
__global__ void k(int *out, int n)
{
    __requires(n >= 1);
    __shared__ int s[64];
    int t = threadIdx.x, x = t;
    for (int i = 0; i < n; i++) {
        s[t] = x;
        __syncthreads();
        x = s[t / 2];
        __syncthreads();
    }
    out[x] = t; // finding: race
}
