// expect: verified
__global__ void shift(float *out, const float *in)
{
    out[threadIdx.x] = in[threadIdx.x + 1];
}

void run(float *data) { shift<<<1, 256>>>(data + 257, data); }
