// Gives every thread the largest of its block's 128 values, by swapping with a partner at each step.
__global__ void block_max(const float *in, float *out)
{
    __shared__ float best[128];
    int t = threadIdx.x;
    int i = blockIdx.x * 128 + t;

    best[t] = in[i];
    __syncthreads();

    for (int distance = 1; distance < 128; distance *= 2) {
        float theirs = best[t ^ distance];
        best[t] = fmaxf(best[t], theirs);
        __syncthreads();
    }

    out[i] = best[t];
}
