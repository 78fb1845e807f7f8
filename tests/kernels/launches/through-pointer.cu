// expect: verified
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

template <class Kernel, class... A> static void launch(Kernel kernel, dim3 grid, dim3 block, A... arguments)
{
    kernel<<<grid, block>>>(arguments...);
}

void run(int *data, int tiles) { launch(reverse, tiles, 64, data); }
