// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: 'settings.h' file not found
#include "settings.h"

__global__ void count(int *out) { out[threadIdx.x] = threadIdx.x; }
