// expect: verified
// output: for bounds
__global__ void clear(float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 0;
}

void run(int count)
{
    int n = 1000;
    float *out;
    if (cudaMalloc(&out, n * sizeof(float)) != cudaSuccess)
        return;
    clear<<<(n + 255) / 256, 256>>>(out, n);
}
