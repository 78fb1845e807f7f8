// args: --blockDim=64 --gridDim=1
// expect: conditional
// output: the values loaded from picks are at least 0
__global__ void k(const int *picks, int *out)
{
    __shared__ int table[64];
    table[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = table[(unsigned)picks[threadIdx.x]]; // finding: bounds
}
