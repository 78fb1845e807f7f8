// expect: conditional
// output: blockDim.y == 1
// The sizes are only in the address of what is assumed of, so nobody has stated them.
__global__ void k(int *out, const int *in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, value = in[i + gridDim.x * blockDim.x * blockDim.y * threadIdx.y];
    __assume(value >= 0);
    out[i] = value; // finding: race
}
