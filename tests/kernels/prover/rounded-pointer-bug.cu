// args: --blockDim=64 --gridDim=4
// expect: defect
__global__ void k(unsigned short *counts)
{
    size_t address = (size_t)&counts[threadIdx.x];
    *(unsigned *)(address & ~(size_t)3) += address & 2 ? 1u << 16 : 1u; // finding: race
}
