// args: --blockDim=32 --gridDim=2
// expect: defect
#include <cuda/atomic>

// Block 0 makes a value, and block 1 waits for it.
__global__ void hand_over(int *value, int *out, int *ready)
{
    __requires(*ready == 0);
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(*ready);
    if (threadIdx.x != 0)
        return;
    if (blockIdx.x == 0) {
        *value = 42; // finding: race
        flag.store(1, cuda::memory_order_relaxed);
    } else {
        while (flag.load(cuda::memory_order_acquire) == 0) {
        }
        *out = *value; // finding: race
    }
}
