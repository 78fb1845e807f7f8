// expect: conditional
// output: gridDim.x <= 100
// The threads of a block all write one value. Blocks meet only if a row of the grid is too long.
__global__ void k(float *out, const float *in)
{
    out[blockIdx.x + 100 * blockIdx.y] = in[blockIdx.x]; // finding: race
}
