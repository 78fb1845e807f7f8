// args: --blockDim=128 --gridDim=4
// expect: defect
#include <cuda_pipeline.h>

// Sums mirrored rows, with two rows on their way.
__global__ void sum_mirrored(const float *in, float *out, int rows)
{
    __requires(rows >= 2 && rows <= 4096);
    __shared__ float stages[3][128];
    const int t = threadIdx.x;
    in += (size_t)blockIdx.x * rows * 128;
    for (int r = 0; r < 2; r++) {
        __pipeline_memcpy_async(&stages[r][t], &in[r * 128 + t], 4); // finding: race
        __pipeline_commit();
    }
    float sum = 0;
    for (int r = 0; r < rows; r++) {
        __pipeline_wait_prior(2);
        __syncthreads();
        if (r + 2 < rows)
            __pipeline_memcpy_async(&stages[(r + 2) % 3][t], &in[(r + 2) * 128 + t], 4);
        __pipeline_commit();
        sum += stages[r % 3][127 - t]; // finding: race
    }
    out[blockIdx.x * 128 + t] = sum;
}
