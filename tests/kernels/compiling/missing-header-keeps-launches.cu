// expect: verified
// output: host code only: profiler/markers.h, mpi.h
#include <profiler/markers.h>
#include "mpi.h"

__global__ void count(int *out) { out[threadIdx.x] = threadIdx.x; }

void run(int *out) { count<<<1, 32>>>(out); }
