// expect: defect
// args: --blockDim=256 --gridDim=8
// Accumulates a weighted histogram of samples by height, first per block and then globally.
template <int LEVELS>
__global__ void height_profile(const float* __restrict__ height, const float* __restrict__ weight,
                               float* profile, int n, float levels_per_metre)
{
    __requires(n >= 0 && n <= (1 << 30));
    __shared__ float bins[LEVELS];
    for (int b = threadIdx.x; b < LEVELS; b += blockDim.x)
        bins[b] = 0.0f;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const int level = min(max(__float2int_rd(height[i] * levels_per_metre), 0), LEVELS - 1);
        bins[level] += weight[i]; // finding: race
    }
    __syncthreads();

    for (int b = threadIdx.x; b < LEVELS; b += blockDim.x)
        atomicAdd(&profile[b], bins[b]);
}

template __global__ void height_profile<64>(const float*, const float*, float*, int, float);
