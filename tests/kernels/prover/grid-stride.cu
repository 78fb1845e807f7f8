// args: --disable=z3
// expect: verified
// output: size limit: blockDim.x * gridDim.x + |n| <= 2^31
__global__ void k(float *a, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        a[i] *= 2;
}
