// args: --blockDim=32 --gridDim=1
// expect: defect
// A shuffle changes a value that the loop otherwise leaves alone.
__global__ void k(int *out, int n)
{
    __requires(n >= 1 && n < 1000);
    int x = threadIdx.x;
    for (int i = 0; i < n; i++)
        x = __shfl_sync(~0u, x, 0);
    out[x] = threadIdx.x; // finding: race
}
