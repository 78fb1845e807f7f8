// expect: defect
__global__ void shift(float *out, const float *in)
{
    out[threadIdx.x] = in[threadIdx.x + 1]; // finding: race
}

void run(float *a, float *b, int n)
{
    for (int i = 0; i < n; i++) {
        shift<<<1, 256>>>(a, b);
        b = a;
    }
}
