// expect: verified
__global__ void shift(float *out, const float *in)
{
    out[threadIdx.x] = in[threadIdx.x + 1];
}

void run(float *a, float *b, int n)
{
    shift<<<1, 256>>>(n % 2 ? a : b, n % 2 != 1 && n % 2 != -1 ? a : b);
}
