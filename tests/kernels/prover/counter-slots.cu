// args: --blockDim=64 --gridDim=8
// expect: verified
__global__ void k(int *out, unsigned *next)
{
    const unsigned at = atomicAdd(next, 2u);
    out[at] = threadIdx.x;
    out[at + 1] = blockIdx.x;
}
