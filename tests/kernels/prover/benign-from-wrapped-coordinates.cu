// args: --blockDim=16,16 --disable=z3
// expect: verified
__global__ void k(float *out, float scale)
{
    unsigned x = __umul24(blockIdx.x, blockDim.x) + threadIdx.x, y = __umul24(blockIdx.y, blockDim.y) + threadIdx.y;
    if (x < 512 && y < 512)
        out[y * 512 + x] = x * scale + y;
}
