// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: undeclared identifier 'LIBRARY_WIDTH'
#include <library/sizes.h>
constexpr int WIDTH = LIBRARY_WIDTH;

__global__ void count(int *out) { out[threadIdx.x % WIDTH] = 0; }
