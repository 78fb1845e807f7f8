// args: --blockDim=64
// expect: verified
__global__ void k(float *out)
{
    for (unsigned tile = blockIdx.x;; tile += gridDim.x) {
        unsigned row = tile * 8 / 512 * 8, column = tile * 8 % 512;
        if (row >= 512)
            break;
        out[(row * 512 + column * 8) + threadIdx.x] = tile;
    }
}
