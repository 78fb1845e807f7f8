// args: --blockDim=32 --gridDim=1
// expect: defect
__global__ void k(int *p, int *out)
{
    if ((size_t)p < 1)
        out[0] = threadIdx.x; // finding: race
}
