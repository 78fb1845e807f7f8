// args: --blockDim=32 --gridDim=1
// expect: defect
// `y` comes from `x`, which differs between threads, by way of an inner loop that has no closed form.
__global__ void k(int n)
{
    __requires(n >= 2 && n < 1000);
    unsigned x = threadIdx.x, y = 0;
    for (int i = 0; i < n; i++) {
        if (y & 1)
            __syncthreads(); // finding: divergence
        unsigned z = x;
        for (int j = 0; j < n; j++)
            z = z * z * 3 + z / 2;
        y = z;
        x = x * 3 + 1;
    }
    __syncthreads();
}
