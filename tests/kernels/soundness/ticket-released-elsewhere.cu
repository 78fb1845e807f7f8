// args: --blockDim=1 --gridDim=2
// expect: defect
// A releasing store to another word is no fence.
#include <cuda/atomic>
__global__ void k(int *parts, int *sum, int *finished, int *other)
{
    __requires(*finished == 0);
    parts[blockIdx.x] = 5; // finding: race
    cuda::atomic_ref<int, cuda::thread_scope_device>(*other).store(1, cuda::memory_order_release);
    if (atomicAdd(finished, 1) == gridDim.x - 1) {
        __threadfence();
        *sum = parts[0] + parts[1];
    }
}
