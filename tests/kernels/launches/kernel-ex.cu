// expect: verified
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void run(int *data, int tiles)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = tiles;
    config.blockDim = 64;
    cudaLaunchKernelEx(&config, reverse, data);
}
