// args: --blockDim=64 --gridDim=1
// expect: unknown
__global__ void k(int *p, int *q, size_t address)
{
    __requires((size_t)p == address);
    __requires((size_t)q == address);
    p[threadIdx.x] = q[threadIdx.x + 1] + 1;
}
