// args: --blockDim=1 --gridDim=2
// expect: defect
// An acquiring load of another word is no fence.
#include <cuda/atomic>
__global__ void k(int *sum, int *lock, int *other)
{
    while (atomicCAS(lock, 0, 1)) {
    }
    cuda::atomic_ref<int, cuda::thread_scope_device>(*other).load(cuda::memory_order_acquire);
    *sum += 1; // finding: race
    __threadfence();
    atomicExch(lock, 0);
}
