// args: --blockDim=32 --gridDim=1
// expect: defect
__global__ void k(unsigned long long *counter, int *out)
{
    out[(unsigned)atomicAdd(counter, 1ull << 32)] = threadIdx.x; // finding: race
}
