// A load whose value nobody uses is still an access.
// args: --blockDim=8 --gridDim=1
// expect: verified
__global__ void unused(int *a)
{
    int ignored = a[threadIdx.x];
    a[threadIdx.x] = threadIdx.x;
}
