#include <assert.h>

__global__ void exchange(int *keys, unsigned stride)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, at = 2 * id - (id & (stride - 1));
    int low = keys[at];
    keys[at] = keys[at + stride];
    keys[at + stride] = low;
}

void run(int *keys, unsigned length)
{
    assert(length <= 1 << 20);
    for (unsigned size = 2; size <= length; size *= 2)
        for (unsigned stride = size / 2; stride > 0; stride >>= 1)
            exchange<<<length / 512, 256>>>(keys, stride);
}
