// args: --blockDim=64 --gridDim=4
// expect: defect
// Counts the positive values; the last round of the loop may not be full.
__global__ void count_positive(const float *in, int *total, int n)
{
    __requires(n > 0 && n <= 100000);
    int count = 0;
    for (int i = blockIdx.x * 64 + threadIdx.x; i < n; i += 256)
        count += __popc(__ballot_sync(0xffffffffu, in[i] > 0)); // finding: divergence
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, count);
}
