// args: --blockDim=64 --gridDim=2
// expect: verified
// The difference between each value and the next one in its warp.
__global__ void forward_difference(const float *in, float *out, int n)
{
    __requires(n > 0 && n <= 128);
    const int i = blockIdx.x * 64 + threadIdx.x;
    const float own = i < n ? in[i] : 0.0f;
    const float next = __shfl_down_sync(0xffffffffu, own, 1);
    if (i < n)
        out[i] = next - own;
}
