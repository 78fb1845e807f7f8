// args: --blockDim=64 --gridDim=4
// expect: conditional
// output: (width.x, width.y) by width.z
__global__ void k(int *out, uint3 width)
{
    const unsigned i = blockIdx.x * 64 + threadIdx.x, row = (__umulhi(i, width.x) + i) >> width.y;
    out[(size_t)(i - row * width.z) * 256 + row] = i;
    __assert(row <= i);
    __assert(i - row * width.z < width.z); // finding: assertion
}
