// args: --blockDim=256 --gridDim=16777217
// expect: defect
// Blocks 2^24 apart get one index, and write different values there.
__global__ void k(unsigned *out, const unsigned *in)
{
    unsigned i = __umul24(blockIdx.x, blockDim.x) + threadIdx.x;
    out[i] = in[i] / 3 + blockIdx.x; // finding: race
}
