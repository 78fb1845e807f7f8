// args: --blockDim=128 --gridDim=*,*,*
// expect: conditional
// output: row_bytes % 4 == 0
// output: the strides of out do not overlap: column_bytes, row_bytes, plane_bytes
__global__ void rows(float *out, int column_bytes, int row_bytes, int plane_bytes, const int *planes)
{
    long start = planes[0] * plane_bytes + blockIdx.x * plane_bytes + blockIdx.z * 32L * row_bytes;
    float *first = (float *)((char *)out + start + blockIdx.y * 128L * column_bytes);
    int row = row_bytes / sizeof(float);
    for (long i = 0; i < 32; i++)
        first[i * row + threadIdx.x] = i; // finding: race
}
