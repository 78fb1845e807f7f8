// args: --blockDim=1
// expect: conditional
// output: n > 0
// With n = 0 no value is below n, but none is loaded either.
__global__ void k(const int *columns, int *out, int n)
{
    int column = n > 0 ? columns[blockIdx.x] : 0;
    out[blockIdx.x * n + column] = blockIdx.x; // finding: race
}
