// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

static void run(int *data, int threads, int depth)
{
    reverse<<<4, threads>>>(data);
    if (depth)
        run(data, 2 * threads, depth - 1);
}

void start(int *data, int depth) { run(data, 64, depth); }
