// expect: defect
__global__ void stage(float *data)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = data[threadIdx.x]; // finding: bounds
    __syncthreads();
    data[threadIdx.x] = tile[0];
}

void run(float *data, int threads) { stage<<<1, threads, threads>>>(data); }
