// args: --blockDim=64 --gridDim=*
// expect: conditional
// output: second >= count
__global__ void split(float *out, unsigned count, unsigned second)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        out[i] = 1;          // finding: race
        out[second + i] = 2; // finding: race
    }
}
