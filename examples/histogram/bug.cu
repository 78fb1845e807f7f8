// Counts how often each byte value occurs.
__global__ void histogram(const unsigned char *bytes, unsigned *counts, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        counts[bytes[i]] += 1;
}
