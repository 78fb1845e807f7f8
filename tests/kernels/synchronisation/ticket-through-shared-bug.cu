// args: --blockDim=32 --gridDim=32
// expect: defect
// The last block learns its ticket through shared memory, and nothing orders the others' writes before its reads.
__global__ void k(unsigned *scratch, const unsigned *in, unsigned *out)
{
    __shared__ unsigned ticket;
    scratch[32 + blockIdx.x * 32 + threadIdx.x] = in[threadIdx.x]; // finding: race
    __syncthreads();
    if (threadIdx.x == 0)
        ticket = atomicInc(scratch, gridDim.x);
    __syncthreads();
    if (ticket == gridDim.x - 1)
        for (int block = 0; block < gridDim.x; block++)
            out[threadIdx.x] += scratch[32 + block * 32 + threadIdx.x]; // finding: race
}
