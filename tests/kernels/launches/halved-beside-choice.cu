// expect: conditional
#include <stdlib.h>

__global__ void step(unsigned stride, unsigned width)
{
    assert(stride <= width); // finding: assertion
}

int main(int argc, char **argv)
{
    unsigned n = atoi(argv[1]), width = argc > 2 ? n : 1;
    for (unsigned stride = n; stride > 0; stride >>= 1)
        step<<<1, 1>>>(stride, width);
}
