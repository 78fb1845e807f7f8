// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void prepare();

void run(int *data)
{
    int threads = 64;
    try {
        prepare();
    } catch (int wanted) {
        threads = wanted;
    }
    reverse<<<4, threads>>>(data);
}
