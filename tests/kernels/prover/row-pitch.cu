// expect: conditional
// output: ld >= n
__global__ void k(float *a, int n, int ld)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x < n)
        a[y * ld + x] += 1; // finding: race
}
