// args: --blockDim=64 --gridDim=4
// expect: verified
__global__ void k(unsigned short *counts)
{
    size_t address = (size_t)&counts[threadIdx.x];
    atomicAdd((unsigned *)(address & ~(size_t)3), address & 2 ? 1u << 16 : 1u);
}
