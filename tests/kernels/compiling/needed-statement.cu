// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: undeclared identifier 'tally'
#define HELPER __host__ __device__ inline
HELPER void note(int *out) { tally(out); }
HELPER void step(int *out) { note(out); }

__global__ void count(int *out) { step(out); }
