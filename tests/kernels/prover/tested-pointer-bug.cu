// args: --blockDim=32 --gridDim=1
// expect: defect
__global__ void k(float *out, const float *bias)
{
    float sum = bias ? bias[0] : 0;
        sum += bias[threadIdx.x]; // finding: null
    out[threadIdx.x] = sum;
}
