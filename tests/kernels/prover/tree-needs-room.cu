// expect: conditional
// output: blockDim.x <= 256
__global__ void k(float *a)
{
    __shared__ float s[256];
    s[threadIdx.x] = a[blockIdx.x * blockDim.x + threadIdx.x]; // finding: bounds
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
        if (threadIdx.x < d)
            s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    a[blockIdx.x * blockDim.x + threadIdx.x] = s[0];
}
