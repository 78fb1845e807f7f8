// expect: defect
// args: --blockDim=256 --gridDim=8 --kernel-arrays=move_points,32000,48,32000
// Applies a rigid transform to a cloud of up to 2000 points, keeping each point's intensity.
__device__ __forceinline__ float affine_row(const float* m, float4 p)
{
    return fmaf(m[0], p.x, fmaf(m[1], p.y, fmaf(m[2], p.z, m[3])));
}

__global__ void move_points(const float4* __restrict__ cloud, const float* __restrict__ pose,
                            float4* __restrict__ moved, int count)
{
    __requires(count >= 0 && count <= 2000);
    __shared__ float m[12];
    if (threadIdx.x < 12)
        m[threadIdx.x] = pose[threadIdx.x];
    __syncthreads();

    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= count) {
        const float4 p = cloud[i]; // finding: bounds
        moved[i] = make_float4(affine_row(m, p), affine_row(m + 4, p), affine_row(m + 8, p), p.w); // finding: bounds
    }
}
