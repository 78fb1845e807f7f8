// expect: defect
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x]; // finding: bounds
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

void run(int *data, int threads) { reverse<<<4, threads>>>(data); }

template <class F, class... A> void repeat(int times, F function, A &&...arguments)
{
    for (int i = 0; i < times; i++)
        function(arguments...);
}

int main()
{
    int *data, sizes[] = {16, 32, 128};
    cudaMalloc(&data, 512 * sizeof(int));
    for (int i = 0; i < 3; i++)
        repeat(1000, run, data, sizes[i]);
}
