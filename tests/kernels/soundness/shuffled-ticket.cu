// args: --blockDim=32 --gridDim=1
// expect: defect
// Every lane uses the ticket that lane `leader` drew.
__global__ void k(int *out, int *counter, int leader)
{
    __requires(leader >= 0 && leader < 32);
    int ticket = atomicAdd(counter, 1);
    out[__shfl_sync(~0u, ticket, leader)] = threadIdx.x; // finding: race
}
