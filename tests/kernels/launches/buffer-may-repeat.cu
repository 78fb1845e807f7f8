// expect: defect
__global__ void shift(float *out, const float *in)
{
    out[threadIdx.x] = in[threadIdx.x + 1]; // finding: race
}

void run(float *a, float *b, int n)
{
    shift<<<1, 256>>>(a, n ? a : b);
}
