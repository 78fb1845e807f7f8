// expect: unknown
__global__ void k(int *to, const int *from, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        to[i] = from[i] + 1; // finding: race
}

void launch(int *a, int n)
{
    k<<<(n + 63) / 64, 64>>>(a, a + 1, n);
}
