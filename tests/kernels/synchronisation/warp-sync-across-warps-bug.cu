// args: --blockDim=256 --gridDim=8
// expect: defect
// Adds up the warps' partial sums.
__global__ void block_total(const float *in, float *out, int n)
{
    __requires(n >= 0 && n <= 1 << 24);
    __shared__ float partial[8];
    float sum = 0;
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += 2048)
        sum += in[i];
    for (int d = 16; d; d /= 2)
        sum += __shfl_xor_sync(0xffffffffu, sum, d);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = sum; // finding: race
    __syncwarp();
    if (threadIdx.x == 0) {
        for (int w = 1; w < 8; w++)
            sum += partial[w]; // finding: race
        out[blockIdx.x] = sum;
    }
}
