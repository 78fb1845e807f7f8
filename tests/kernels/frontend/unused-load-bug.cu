// A load whose value nobody uses is still an access.
// args: --blockDim=8 --gridDim=1
// expect: defect
__global__ void unused(int *a)
{
    int ignored = a[threadIdx.x + 1]; // finding: race
    a[threadIdx.x] = threadIdx.x;
}
