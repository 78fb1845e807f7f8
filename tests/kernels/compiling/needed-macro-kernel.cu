// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: undeclared identifier 'tally'
#define DEFINE(name, work) __global__ void name(int *out) { work; }
DEFINE(good, out[threadIdx.x] = 0)
DEFINE(bad, tally(out))
