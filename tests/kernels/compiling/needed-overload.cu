// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: absent
template <class T> __device__ void put(T *out, int) { out[threadIdx.x] = 0; }
__device__ void put(int *out, int = absent()) { out[0] = threadIdx.x; }

__global__ void count(int *out) { put(out, 1); }
