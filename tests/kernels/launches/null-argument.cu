// expect: defect
__global__ void add(float *out, const float *bias)
{
    out[threadIdx.x] += bias[threadIdx.x]; // finding: null
}

void run(float *out) { add<<<1, 32>>>(out, nullptr); }
