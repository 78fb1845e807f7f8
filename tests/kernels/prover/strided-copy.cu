// expect: conditional
// output: the strides of out do not overlap: s0, s1, s2, s3
__global__ void k(const float *in, char *out, int total, int n0, int n1, int n2, long s0, long s1, long s2, long s3)
{
    const long i = (long)blockDim.x * blockIdx.x + threadIdx.x;
    if (i >= total)
        return;
    const long w = i / ((long)n0 * n1 * n2), z = (i - w * n0 * n1 * n2) / ((long)n0 * n1);
    const long y = (i - w * n0 * n1 * n2 - z * n0 * n1) / n0, x = i - w * n0 * n1 * n2 - z * n0 * n1 - y * n0;
    *(float *)(out + x * s0 + y * s1 + z * s2 + w * s3) = in[i]; // finding: race
}
