// args: --blockDim=64 --gridDim=1 --warp-sync=32
// expect: verified
__global__ void k(int *a)
{
    const int next = a[threadIdx.x / 32 * 32 + (threadIdx.x + 1) % 32];
    a[threadIdx.x] = next + 1;
}
