// args: --blockDim=2 --gridDim=1 --disable=exhaustive
// expect: defect
__global__ void k(int *a)
{
    unsigned char at = threadIdx.x * 128;
    for (int i = 0; i < 129; i++)
        a[at++] = threadIdx.x; // finding: race
}
