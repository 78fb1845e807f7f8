// args: --blockDim=64 --gridDim=1
// expect: unknown
__global__ void k(int *p, int *q)
{
    size_t gap = (char *)q - (char *)p;
    int *same_as_q = (int *)((char *)p + (gap & ~(size_t)3));
    same_as_q[threadIdx.x] = 1 + q[threadIdx.x + 1];
}
