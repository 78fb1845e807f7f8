// expect: defect
// args: --blockDim=256 --gridDim=8
// Computes a dot product in one launch, the block that finishes last adding up the per-block sums.
__device__ unsigned int arrivals = 0;

__device__ __forceinline__ float lane_total(float v)
{
    for (int d = 16; d > 0; d >>= 1)
        v += __shfl_down_sync(0xffffffffu, v, d);
    return v;
}

__global__ void grid_dot(const float* __restrict__ a, const float* __restrict__ b,
                         float* block_sums, float* result, int n)
{
    __requires(n >= 0 && n <= (1 << 30) && arrivals == 0);
    __shared__ float warp_sums[8];
    __shared__ bool closes_out;

    float acc = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        acc = fmaf(a[i], b[i], acc);
    acc = lane_total(acc);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = acc;
    __syncthreads();

    if (threadIdx.x == 0) {
        for (int w = 1; w < 8; ++w)
            acc += warp_sums[w];
        block_sums[blockIdx.x] = acc; // finding: race
        __threadfence();
        const unsigned ticket = atomicInc(&arrivals, gridDim.x - 1);
        closes_out = ticket == gridDim.x - 1;
    }
    __syncthreads();

    if (closes_out && threadIdx.x < 32) {
        float total = 0.0f;
        for (unsigned k = threadIdx.x; k < gridDim.x; k += 32)
            total += block_sums[k]; // finding: race
        total = lane_total(total);
        if (threadIdx.x == 0)
            *result = total;
    }
}
