// expect: defect
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x]; // finding: bounds
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void run(int *data, int tiles, int threads)
{
    if (threads <= 128)
        reverse<<<tiles, threads>>>(data);
}
