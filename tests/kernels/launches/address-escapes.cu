// expect: conditional
// output: its address goes where
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void enlist(void (*kernel)(int *));

void run(int *data)
{
    reverse<<<4, 64>>>(data);
    enlist(reverse);
}
