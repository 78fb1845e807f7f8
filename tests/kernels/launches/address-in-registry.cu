// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

typedef void (*Entry)(int *);

static Entry &chosen()
{
    static Entry kernel;
    return kernel;
}

static bool choose(Entry kernel)
{
    chosen() = kernel;
    return true;
}

void run(int *data)
{
    if (choose(reverse))
        reverse<<<4, 64>>>(data);
}

void later(int *data, int threads) { chosen()<<<4, threads>>>(data); }
