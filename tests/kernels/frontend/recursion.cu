// args: --blockDim=32 --gridDim=1
// expect: unknown
// output: recursion (the call to `depth`)
__device__ int depth(const int *next, int at) { return at < 0 ? 0 : 1 + depth(next, next[at]); }

__global__ void depths(const int *next, int *out) { out[threadIdx.x] = depth(next, threadIdx.x); }
