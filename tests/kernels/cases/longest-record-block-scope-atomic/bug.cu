// expect: defect
// args: --blockDim=256 --gridDim=8
// Finds the length of the longest record in a column described by an offsets array.
__device__ __forceinline__ void raise_to(unsigned* target, unsigned value)
{
    atomicMax_block(target, value); // finding: race
}

__global__ void longest_record(const unsigned* __restrict__ offsets, unsigned* longest, int records)
{
    __requires(records >= 0 && records <= (1 << 30));
    const int step = gridDim.x * blockDim.x;

    unsigned len = 0;
    for (int r = blockIdx.x * blockDim.x + threadIdx.x; r < records; r += step)
        len = max(len, offsets[r + 1] - offsets[r]);

    for (int d = 16; d > 0; d >>= 1)
        len = max(len, __shfl_down_sync(0xffffffffu, len, d));

    if (threadIdx.x % warpSize == 0 && len > 0)
        raise_to(longest, len);
}
