// args: --blockDim=64 --gridDim=4
// expect: conditional
// output: the values loaded from where are distinct
__global__ void k(int *out, const int *where)
{
    const int i = blockIdx.x * 64 + threadIdx.x;
    out[where[i]] = i; // finding: race
}
