// args: -rdc=true -std=c++11
// expect: verified
#include <cooperative_groups.h>
#include <vector>
#ifndef __CUDACC_RDC__
#error not relocatable
#endif

static __global__ void count(int *out) { out[threadIdx.x] = threadIdx.x + blockIdx.x; }

void run(int *out) { count<<<1, 32>>>(out); }
