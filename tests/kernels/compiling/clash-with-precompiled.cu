// args: --blockDim=64 --gridDim=1
// expect: verified
// <vector> brings no std::map, though the precompiled header does.
#include <vector>
using namespace std;

struct map {
    int shift;
};

__global__ void count(int *out, map by) { out[threadIdx.x] = by.shift; }
