// args: --blockDim=128 --gridDim=2
// expect: verified
// Each half of the block has its own barrier, and mirrors its own values.
__global__ void mirror_halves(int *data)
{
    __shared__ int stage[128];
    const int t = threadIdx.x, half = t / 64;
    stage[t] = data[blockIdx.x * 128 + t];
    asm volatile("bar.sync %0, 64;" ::"r"(half + 1) : "memory");
    data[blockIdx.x * 128 + t] = stage[half * 64 + 63 - t % 64];
}
