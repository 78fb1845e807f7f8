// args: --blockDim=32 --gridDim=4
// expect: conditional
// The host may have changed the counter, and only from 0 does the last ticket mean the last block.
// output: the values loaded from finished are at most 0
__device__ unsigned finished = 0;

__global__ void k(int *partial, int *total)
{
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = blockIdx.x + 7; // finding: race
    __threadfence();
    const bool is_last = atomicAdd(&finished, 1u) == gridDim.x - 1;
    __threadfence();
    if (is_last)
        *total = partial[0] + partial[1] + partial[2] + partial[3]; // finding: race
}
