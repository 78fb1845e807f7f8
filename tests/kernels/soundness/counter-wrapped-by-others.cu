// args: --blockDim=32 --gridDim=1
// expect: unknown
// Each thread adds 2^32 in all, so one that runs alone leaves the next the same slot.
__global__ void k(unsigned *counter, int *out)
{
    unsigned slot = atomicAdd(counter, 1u);
    atomicAdd(counter, 0x7fffffffu);
    atomicAdd(counter, 0x7fffffffu);
    atomicAdd(counter, 1u);
    out[slot] = threadIdx.x;
}
