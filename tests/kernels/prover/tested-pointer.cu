// args: --blockDim=32 --gridDim=1
// expect: verified
__global__ void k(float *out, const float *bias)
{
    float sum = bias ? bias[0] : 0;
    if (bias)
        sum += bias[threadIdx.x];
    out[threadIdx.x] = sum;
}
