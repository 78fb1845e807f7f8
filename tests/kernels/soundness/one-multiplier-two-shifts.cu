// args: --blockDim=64 --gridDim=1
// expect: unknown
__global__ void k(int *out, unsigned m, unsigned first, unsigned second)
{
    unsigned t = threadIdx.x, a = (__umulhi(t, m) + t) >> first, b = (__umulhi(t, m) + t) >> second;
    out[a == b ? t : 0] = t;
}
