// args: --blockDim=32 --gridDim=1
// expect: defect
__global__ void k(int n)
{
    __requires(n > 0 && n <= 64);
    __shared__ int s[96];
    for (int i = 0; i < n; i++) {
        s[threadIdx.x + i] = threadIdx.x; // finding: race
        if (i % 4 == 0)
            __syncthreads();
    }
}
