// args: --blockDim=32 --gridDim=1
// expect: defect
#include <cuda_pipeline.h>

__global__ void k(const int *in, int *out, int rounds)
{
    __shared__ int stage[32];
    int t = threadIdx.x, sum = 0;
    for (int round = 0; round < rounds; round++) {
        for (int j = 0; j < 40; j++) {
            if (j % 2 == 0) {
                __pipeline_memcpy_async(&stage[t], &in[32 * j + t], 4);
                __pipeline_commit();
                __pipeline_wait_prior(1);
            }
            __syncthreads();
            sum += stage[31 - t]; // finding: race
            __syncthreads();
        }
    }
    out[t] = sum;
}
