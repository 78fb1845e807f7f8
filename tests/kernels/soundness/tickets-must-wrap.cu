// args: --blockDim=64 --gridDim=2
// expect: defect
// No size limit helps: these 128 threads take the counter round twice.
__global__ void k(int *out, unsigned *counter)
{
    out[atomicAdd(counter, 1u << 26)] = blockIdx.x * 64 + threadIdx.x; // finding: race
}
