// args: --blockDim=64
// expect: conditional
// output: the values loaded from rows are below height
// output: the values loaded from rows are distinct
__global__ void k(int *out, const int *rows, int height)
{
    out[(blockIdx.y * height + rows[blockIdx.x]) * 64 + threadIdx.x] = blockIdx.x + blockIdx.y; // finding: race
}
