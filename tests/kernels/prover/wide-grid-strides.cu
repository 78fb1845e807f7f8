// args: --blockDim=256 --gridDim=[*,*,*]
// expect: verified
__global__ void number(float *out, long width, long height, long depth)
{
    long x = (long)blockDim.x * blockIdx.x + threadIdx.x;
    if (x >= width)
        return;
    for (long y = blockIdx.y; y < height; y += gridDim.y)
        for (long z = blockIdx.z; z < depth; z += gridDim.z)
            out[(z * height + y) * width + x] = threadIdx.x;
}
