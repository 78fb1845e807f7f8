// args: --blockDim=64 --gridDim=1
// expect: defect
// After all five steps every lane has the same sum, so all may store it.
__global__ void k(const float *in, float *out)
{
    float sum = in[threadIdx.x];
    for (int d = 16; d > 1; d /= 2)
        sum += __shfl_xor_sync(0xffffffffu, sum, d);
    out[threadIdx.x / 32] = sum; // finding: race
}
