// args: --blockDim=64 --gridDim=3
// expect: verified
// Adds a pair of sums under a lock that every thread tries for.
__global__ void add_pair(const float2 *in, float2 *total, int *lock)
{
    __requires(*lock == 0);
    const float2 own = in[blockIdx.x * 64 + threadIdx.x];
    for (bool done = false; !done;) {
        if (atomicCAS(lock, 0, 1) == 0) {
            __threadfence();
            total->x += own.x;
            total->y += own.y;
            __threadfence();
            atomicExch(lock, 0);
            done = true;
        }
    }
}
