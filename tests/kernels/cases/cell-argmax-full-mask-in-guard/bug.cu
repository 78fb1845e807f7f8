// expect: defect
// args: --blockDim=128 --gridDim=8
// Finds the position of the strongest response in each 128-pixel cell of a scan line.
struct Peak { float value; int where; };

__device__ __forceinline__ Peak warp_peak(Peak p)
{
    for (int d = 16; d > 0; d >>= 1) {
        const float value = __shfl_down_sync(0xffffffffu, p.value, d); // finding: divergence
        const int where = __shfl_down_sync(0xffffffffu, p.where, d); // finding: divergence
        if (value > p.value)
            p = {value, where};
    }
    return p;
}

__global__ void strongest_in_cell(const float* __restrict__ response, int* __restrict__ winner, int width)
{
    __requires(width > 0 && width <= 1024);
    __shared__ Peak peaks[4];
    const int x = blockIdx.x * blockDim.x + threadIdx.x;

    Peak p = {-1.0f, -1};
    if (x < width) {
        p = {fabsf(response[x]), x};
        p = warp_peak(p);
    }
    if (threadIdx.x % 32 == 0)
        peaks[threadIdx.x / 32] = p;
    __syncthreads();

    if (threadIdx.x == 0) {
        for (int w = 1; w < 4; ++w)
            if (peaks[w].value > p.value)
                p = peaks[w];
        winner[blockIdx.x] = p.where;
    }
}
