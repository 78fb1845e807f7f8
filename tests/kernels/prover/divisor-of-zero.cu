// args: --blockDim=64 --gridDim=4
// expect: conditional
// output: the result of a division by zero is unspecified
__global__ void number(unsigned *out, unsigned width)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i / width * width + i % width] = i; // finding: race
}
