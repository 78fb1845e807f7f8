// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

struct Settings { int threads; };

void run(int *data, Settings *settings, int *other, int value)
{
    settings->threads = 64;
    *other = value;
    reverse<<<4, settings->threads>>>(data);
}
