// args: --blockDim=64 --gridDim=8
// expect: defect
__global__ void k(int *out, unsigned *next)
{
    const unsigned at = atomicAdd(next, 1u);
    out[at] = threadIdx.x; // finding: race
    out[at + 1] = blockIdx.x; // finding: race
}
