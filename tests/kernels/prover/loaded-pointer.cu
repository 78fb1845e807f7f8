// args: --blockDim=8 --gridDim=1
// expect: unknown
// output: may alias anything
__global__ void k(int **rows)
{
    rows[threadIdx.x][threadIdx.x] = 1;
}
