// expect: conditional
#include <assert.h>

__global__ void exchange(int *keys, unsigned stride)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, at = 2 * id - (id & (stride - 1));
    keys[at] = keys[at + stride] + id;
}

bool is_supported(unsigned stride);

void run(int *keys, unsigned stride)
{
    assert(stride <= 4096 && is_supported(stride));
    exchange<<<32, 256>>>(keys, stride);
}
