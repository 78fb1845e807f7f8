// args: --blockDim=64 --gridDim=1
// expect: verified
// output: unused-device-error.cu:4
__device__ int unused(int x) { return __not_an_intrinsic(x); }

__global__ void count(int *out) { out[threadIdx.x] = threadIdx.x; }
