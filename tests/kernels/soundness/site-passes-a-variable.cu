// expect: defect
__device__ int table[32];

__global__ void k(int *a)
{
    a[threadIdx.x] = table[31 - threadIdx.x] + 1; // finding: race
}

void launch()
{
    int *a;
    cudaGetSymbolAddress((void **)&a, table);
    k<<<1, 32>>>(a);
}
