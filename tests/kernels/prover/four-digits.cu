// args: --blockDim=256 --gridDim=*
// expect: verified
__global__ void number(float *out, int width, int height, int channels, int batches)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height * channels * batches)
        return;
    int x = i % width, y = i / width % height, c = i / (width * height) % channels, n = i / (width * height * channels);
    out[((n * channels + c) * height + y) * width + x] = i;
}

__global__ void to_channels_last(float *out, int width, int height, int channels, int batches)
{
    __requires(width > 0 & height > 0 & channels > 0 & batches > 0);
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height * channels * batches)
        return;
    int x = i % width, y = i / width % height, c = i / (width * height) % channels, n = i / (width * height * channels);
    out[((n * height + y) * width + x) * channels + c] = i;
}

__global__ void two_halves(float *out, int width, int height)
{
    __requires(width > 0 & height > 0);
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    for (int y = 0; x < width && y < height; y++) {
        out[y * width + x] = x;
        out[width * height + y * width + x] = y;
    }
}

__global__ void two_planes(float *out, long width, long height, long plane)
{
    __requires(width > 0 & height > 0 & plane >= width * height);
    long y = blockIdx.x * 16 + threadIdx.x / 16;
    for (long x = threadIdx.x % 16; x < width && y < height; x += 16) {
        out[y * width + x] = x;
        out[plane + y * width + x] = y;
    }
}
