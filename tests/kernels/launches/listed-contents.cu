// expect: verified
__global__ void gather(float *out, const int *rows)
{
    __shared__ float tile[8];
    tile[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[rows[threadIdx.x]];
}

void run(float *out)
{
    int host[8] = {3, 1, 4, 1, 5, 7, 2, 6}, *rows;
    cudaMalloc(&rows, sizeof host);
    cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice);
    gather<<<1, 8>>>(out, rows);
}
