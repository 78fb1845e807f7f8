// expect: defect
__global__ void clear(float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 0; // finding: bounds
}

void run(int count)
{
    int n = 1000;
    float *out;
    if (cudaMalloc(&out, n * sizeof(float)) != cudaSuccess)
        return;
    clear<<<(n + 255) / 256, 256>>>(out, n);
}
