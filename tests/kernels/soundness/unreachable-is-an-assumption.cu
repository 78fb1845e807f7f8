// args: --blockDim=32 --gridDim=1
// expect: verified
// output: no thread gets to __builtin_unreachable
__global__ void k(unsigned n)
{
    __shared__ int s[64];
    if (n > 32)
        __builtin_unreachable();
    s[threadIdx.x + n] = 1;
}
