// expect: verified
__global__ void k(float *out, int rows, int steps, int width)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * steps)
        return;
    float *line = out + i / steps * steps * width + i % steps * width;
    for (int x = 0; x < width; x++)
        line[x] = i;
}
