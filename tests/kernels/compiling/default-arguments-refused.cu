// args: --blockDim=64 --gridDim=1
// expect: unknown
// output: never instantiated
template <int SHARE = 0>
__global__ void spread(int *out)
{
    static_assert(SHARE > 0, "say how many threads share an element");
    out[threadIdx.x / SHARE] = 1;
}
