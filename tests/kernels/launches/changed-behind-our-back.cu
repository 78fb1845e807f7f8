// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void remember(int *setting);
void tune();

void run(int *data)
{
    int threads;
    remember(&threads);
    threads = 64;
    tune();
    reverse<<<4, threads>>>(data);
}
