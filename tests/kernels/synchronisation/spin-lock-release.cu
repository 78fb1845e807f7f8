// args: --blockDim=32 --gridDim=4
// expect: verified
// Keeps the best score and its owner together, under a lock.
__global__ void keep_best(const float *scores, float *best, int *owner, int *lock)
{
    __requires(*lock == 0);
    if (threadIdx.x != 0)
        return;
    const float score = scores[blockIdx.x];
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    if (score > *best) {
        *best = score;
        *owner = blockIdx.x;
    }
    __threadfence();
    atomicExch(lock, 0);
}
