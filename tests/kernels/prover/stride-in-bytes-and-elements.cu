// args: --blockDim=128 --gridDim=*,*
// expect: conditional
// output: row_bytes >= 512
__global__ void rows(float *out, int row_bytes, int plane_bytes)
{
    float *first = (float *)((char *)out + blockIdx.x * plane_bytes + blockIdx.y * 32L * row_bytes);
    int row = row_bytes / sizeof(float);
    for (long i = 0; i < 32; i++)
        first[i * row + threadIdx.x] = i; // finding: race
}
