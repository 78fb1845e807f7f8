// args: --blockDim=64 --gridDim=1
// expect: defect
#include <cuda/pipeline>

__global__ void reverse(int *out, const int *in)
{
    __shared__ int tile[2][64];
    auto pipe = cuda::make_pipeline();
    for (int stage = 0; stage < 2; stage++) {
        pipe.producer_acquire();
        cuda::memcpy_async(&tile[stage][threadIdx.x], &in[64 * stage + threadIdx.x], sizeof(int), pipe); // finding: race
        pipe.producer_commit();
    }
    pipe.consumer_wait();
    __syncthreads();
    out[threadIdx.x] = tile[1][63 - threadIdx.x]; // finding: race
    pipe.consumer_release();
}
