// args: --blockDim=64 --gridDim=4
// expect: conditional
// output: the values loaded from rows are at least 10
#include <assert.h>

__global__ void gather(float *out, const float *table, const int *rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(rows[i] >= 10 && rows[i] < 50); // finding: assertion
    out[i] = table[rows[i]];
}
