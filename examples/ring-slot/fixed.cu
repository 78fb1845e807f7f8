// Each thread reads its left neighbour's value, in a ring of 64.
__global__ void rotate(const float *in, float *out)
{
    int t = threadIdx.x;
    int left = (t + 63) % 64;
    __assert(left >= 0 && left < 64);
    out[t] = in[left];
}
