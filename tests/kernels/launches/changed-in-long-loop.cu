// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void run(int *data, int rounds)
{
    int threads = 64, next = 64;
    for (int i = 0; i < rounds; i++) {
        reverse<<<4, threads>>>(data);
        threads = next;
        next += 32;
    }
}
