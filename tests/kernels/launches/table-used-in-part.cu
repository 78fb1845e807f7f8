// expect: verified
#include <stdlib.h>

__global__ void copy(float *out)
{
    __shared__ float tile[256];
    tile[threadIdx.x] = 1;
    out[threadIdx.x] = tile[threadIdx.x];
}

int main(int argc, char **argv)
{
    const int blocks[] = {64, 128, 256, 512};
    int count = atoi(argv[1]);
    float *out;
    cudaMalloc(&out, 512 * sizeof(float));
    if (count > 3)
        return 1;
    for (int i = 0; i < count; i++)
        copy<<<1, blocks[i]>>>(out);
}
