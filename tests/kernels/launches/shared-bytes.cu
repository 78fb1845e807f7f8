// expect: verified
__global__ void stage(float *data)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[0];
}

void run(float *data, int threads) { stage<<<1, threads, threads * sizeof(float)>>>(data); }
