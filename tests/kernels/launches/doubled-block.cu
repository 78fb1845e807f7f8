// expect: verified
// output: with blocks of
__global__ void total(float *data)
{
    __shared__ float part[256];
    part[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            part[threadIdx.x] += part[threadIdx.x + half];
    }
}

void run(float *data, int rows, int columns)
{
    int threads = 32;
    while (threads < columns && threads < 256)
        threads *= 2;
    total<<<rows, threads>>>(data);
}
