// args: --blockDim=64 --gridDim=1 --disable=exhaustive
// expect: verified
// A barrier does not order what a thread did before it left.
__global__ void k(int *out)
{
    __shared__ int s[64];
    s[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    __syncthreads();
    out[threadIdx.x] = s[threadIdx.x + 32];
}
