// args: --blockDim=1024
// expect: defect
__global__ void k(int *out)
{
    __requires(gridDim.x <= 1 << 23);
    out[blockIdx.x * 1024 + threadIdx.x] = blockIdx.x; // finding: race
}
