// args: --gridDim=1 --blockDim=128 --disable=exhaustive
// expect: defect
__global__ void k(int *out)
{
    __shared__ int slot[128];
    slot[threadIdx.x] = threadIdx.x / 2;
    __syncthreads();
    out[slot[(threadIdx.x + 1) % 128]] = threadIdx.x; // finding: race
}
