// args: --blockDim=64 --gridDim=4
// expect: defect
// A histogram of bytes, first in shared memory.
__global__ void count_bytes(const unsigned char *in, unsigned *totals, int n)
{
    __requires(n > 0 && n <= 1 << 20);
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 64 + threadIdx.x; i < n; i += 256)
        atomicAdd(&counts[in[i]], 1u);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += 64)
        atomicAdd(&totals[b], counts[b]); // finding: uninit
}
