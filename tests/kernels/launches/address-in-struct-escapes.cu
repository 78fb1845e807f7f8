// expect: conditional
__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

struct Job { void (*kernel)(int *); };
void submit(Job *job);

void run(int *data, bool later)
{
    Job job;
    if (later)
        job.kernel = reverse;
    reverse<<<4, 64>>>(data);
    submit(&job);
}
