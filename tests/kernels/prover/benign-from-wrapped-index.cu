// args: --blockDim=256
// expect: verified
// Blocks 2^24 apart get one index, and write the same value there.
__global__ void k(unsigned *out, const unsigned *in, unsigned n)
{
    unsigned i = __umul24(blockIdx.x, blockDim.x) + threadIdx.x;
    if (i < n)
        out[i] = in[i] / 3 + i % 7;
}
