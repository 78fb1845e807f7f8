// expect: unknown
// What a partial warp reads from its missing lanes is stored only if there are at least four columns. The call that has
// no model keeps the search for conditions from finding the fault instead.
__device__ void elsewhere(float4 *out);

__global__ void __launch_bounds__(128) k(float4 *out, const float *in, int columns, int mode)
{
    float sum = in[threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance); // finding: divergence
    if (threadIdx.x < columns / 4)
        out[blockIdx.x * 128 + threadIdx.x] = make_float4(sum, sum, sum, sum);
    if (mode == 77)
        elsewhere(out);
}
