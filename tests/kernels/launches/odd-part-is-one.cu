// expect: verified
#include <assert.h>

__global__ void exchange(int *keys, unsigned stride)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, at = 2 * id - (id & (stride - 1));
    int low = keys[at];
    keys[at] = keys[at + stride];
    keys[at + stride] = low;
}

static unsigned odd_part(unsigned number)
{
    while (number % 2 == 0)
        number >>= 1;
    return number;
}

void run(int *keys, unsigned stride)
{
    assert(stride <= 4096 && odd_part(stride) == 1);
    exchange<<<32, 256>>>(keys, stride);
}
