// args: --blockDim=1 --gridDim=2
// expect: unknown
// Before it queues, each block frees the lock, whoever holds it. No schedule that the emulator tries shows the race.
__global__ void k(int *sum, int *lock)
{
    atomicExch(lock, 1);
    atomicExch(lock, 0);
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    *sum += 1;
    __threadfence();
    atomicExch(lock, 0);
}
