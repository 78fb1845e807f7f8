// args: --blockDim=64 --gridDim=4
// expect: conditional
// output: mode <= 1
#include <assert.h>

__global__ void combine(float *out, const float *in, unsigned mode)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    switch (mode) {
    case 0: out[i] += in[i]; break;
    case 1: out[i] *= in[i]; break;
    default: assert(false); // finding: assertion
    }
}
