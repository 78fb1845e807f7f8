// args: --blockDim=32 --gridDim=4
// expect: defect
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
    if (score > *best) { // finding: race
        *best = score; // finding: race
        *owner = blockIdx.x;
    }
    atomicExch(lock, 0);
}
