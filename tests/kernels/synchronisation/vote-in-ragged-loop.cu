// args: --blockDim=64 --gridDim=4
// expect: verified
// Counts the positive values; the last round of the loop may not be full.
__global__ void count_positive(const float *in, int *total, int n)
{
    __requires(n > 0 && n <= 100000);
    int count = 0;
    for (int base = blockIdx.x * 64; base < n; base += 256)
        count += __popc(__ballot_sync(0xffffffffu, base + (int)threadIdx.x < n && in[base + threadIdx.x] > 0));
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, count);
}
