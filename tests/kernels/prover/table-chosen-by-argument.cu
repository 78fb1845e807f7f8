// args: --blockDim=32 --gridDim=1
// expect: unknown
// Only some values of `op` leave the table, so this is no defect; what the table holds is not known.
typedef int (*Operation)(int);
__device__ Operation table[2];
__global__ void k(int *out, int op)
{
    out[threadIdx.x] = table[op](threadIdx.x); // finding: bounds
}
