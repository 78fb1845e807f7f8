// args: --disable=z3
// expect: conditional
// output: start >= 0
__global__ void k(float *data, int start)
{
    unsigned at = blockIdx.x * (2 * blockDim.x) + start + threadIdx.x;
    data[at] += 1; // finding: race
    data[at + blockDim.x] += 1;
}
