// expect: defect
// args: --blockDim=256 --gridDim=8
// Computes the softmax of one matrix row per block.
#include <cfloat>

struct Largest { __device__ float operator()(float a, float b) const { return fmaxf(a, b); } };
struct Plus    { __device__ float operator()(float a, float b) const { return a + b; } };

template <typename Op>
__device__ __forceinline__ float across_lanes(float v, Op op)
{
#pragma unroll
    for (int d = 16; d > 0; d >>= 1)
        v = op(v, __shfl_xor_sync(0xffffffffu, v, d));
    return v;
}

template <typename Op>
__device__ float across_block(float v, float neutral, float* per_warp, Op op)
{
    const unsigned lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
    v = across_lanes(v, op);
    if (lane == 0)
        per_warp[warp] = v; // finding: race
    __syncthreads();
    v = lane < (blockDim.x >> 5) ? per_warp[lane] : neutral; // finding: race
    return across_lanes(v, op);
}

__global__ void row_softmax(const float* __restrict__ in, float* __restrict__ out, int width)
{
    __requires(width > 0 && width <= 65536);
    __shared__ float per_warp[32];
    in += (size_t)blockIdx.x * width;
    out += (size_t)blockIdx.x * width;

    float peak = -FLT_MAX;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        peak = fmaxf(peak, in[c]);
    peak = across_block(peak, -FLT_MAX, per_warp, Largest());

    float mass = 0.0f;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        mass += __expf(in[c] - peak);
    mass = across_block(mass, 0.0f, per_warp, Plus());

    for (int c = threadIdx.x; c < width; c += blockDim.x)
        out[c] = __expf(in[c] - peak) / mass;
}
