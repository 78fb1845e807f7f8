// args: --blockDim=64 --gridDim=16
// expect: verified
#include <cuda/atomic>

// The block that finishes last finds the largest of the blocks' results.
__global__ void finish_last(const int *in, int *partial, int *result, unsigned *finished)
{
    __requires(*finished == 0);
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = in[blockIdx.x] * 3;
        cuda::atomic_ref<unsigned, cuda::thread_scope_device> counter(*finished);
        is_last = counter.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x)
        atomicMax(result, partial[threadIdx.x]);
}
