// args: --blockDim=32 --gridDim=1
// expect: verified
#include <cuda_pipeline.h>

__global__ void k(const int *in, int *out, int tiles)
{
    __shared__ int stage[2][32], extra[32];
    int t = threadIdx.x, sum = 0;
    for (int k = 0; k < tiles; k++) {
        if (k == 0) {
            __pipeline_memcpy_async(&stage[0][t], &in[t], 4);
            __pipeline_commit();
        }
        __pipeline_memcpy_async(&extra[t], &in[t], 4);
        __pipeline_commit();
        if (k + 1 < tiles) {
            __pipeline_memcpy_async(&stage[(k + 1) % 2][t], &in[32 * (k + 1) + t], 4);
            __pipeline_commit();
        }
        for (int j = 0; j < tiles; j++) {
            if (j == 0 && k + 1 < tiles)
                __pipeline_wait_prior(1);
            else if (j == 0)
                __pipeline_wait_prior(0);
            __syncthreads();
            sum += stage[k % 2][31 - t] + extra[31 - t];
        }
        __syncthreads();
    }
    out[t] = sum;
}
