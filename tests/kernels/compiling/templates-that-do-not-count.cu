// args: --blockDim=64 --gridDim=1
// expect: verified
template <class T> __global__ void count(T *out);
#ifdef EXPERIMENT
template <class T> __global__ void trial(T *out) { *out = 0; }
#endif
#define KERNEL __global__ void
template <class T> KERNEL count(T *out) { out[threadIdx.x] = threadIdx.x; }
template __global__ void count<int>(int *);
