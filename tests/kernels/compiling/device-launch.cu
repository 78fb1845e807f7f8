// args: -rdc=true --blockDim=64 --gridDim=1
// expect: unknown
// output: a launch from a kernel
__global__ void child(int *out) { out[threadIdx.x] = 0; }

__global__ void parent(int *out)
{
    if (threadIdx.x == 0)
        child<<<1, 64>>>(out);
}
