// args: --blockDim=64
// expect: defect
__constant__ float levels[16];

__global__ void k(const float *in, int *out)
{
    int i = blockIdx.x * 64 + threadIdx.x, low = 0, high = 16;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (in[i] < levels[middle])
            high = middle;
        else
            low = middle;
    }
    out[i] = in[i] - levels[high - 1] < levels[high] - in[i] ? high - 1 : high; // finding: bounds
}
