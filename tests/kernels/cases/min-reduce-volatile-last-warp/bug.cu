// expect: defect
// args: --blockDim=256 --gridDim=8
// Finds the smallest cost seen by each block.
#include <climits>

__device__ __forceinline__ void fold_last_64(volatile int* best, unsigned t)
{
#pragma unroll
    for (unsigned d = 32; d > 0; d >>= 1) {
        best[t] = min(best[t], best[t + d]); // finding: race
    }
}

template <unsigned THREADS>
__global__ void cheapest_per_block(const int* __restrict__ cost, int* __restrict__ out, unsigned n)
{
    __requires(n <= (1u << 30));
    __shared__ int best[THREADS];
    const unsigned t = threadIdx.x;

    int mine = INT_MAX;
    for (unsigned i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS)
        mine = min(mine, cost[i]);
    best[t] = mine;
    __syncthreads();

    for (unsigned d = THREADS / 2; d > 32; d >>= 1) {
        if (t < d)
            best[t] = min(best[t], best[t + d]);
        __syncthreads();
    }
    if (t < 32)
        fold_last_64(best, t);
    if (t == 0)
        out[blockIdx.x] = best[0];
}

template __global__ void cheapest_per_block<256>(const int*, int*, unsigned);
