// args: --disable=z3
// expect: verified
__global__ void k(float *out, const float *in, unsigned a, unsigned b, unsigned c)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= a * b * c)
        return;
    const unsigned z = i % c, y = i / c % b, x = i / c / b;
    out[(z * a + x) * b + y] = in[i];
}
