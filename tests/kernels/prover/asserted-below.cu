// args: --blockDim=64 --gridDim=4
// expect: conditional
// output: the values loaded from rows are below count
#include <assert.h>

__global__ void gather(float *out, const float *table, const int *rows, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(rows[i] < count); // finding: assertion
    out[i] = table[rows[i]];
}
