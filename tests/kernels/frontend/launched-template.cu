// A template that only host code instantiates, beside the C++ library.
// args: --blockDim=32 --gridDim=1
// expect: verified
// output: spread<float, 2>
#include <algorithm>
#include <cmath>
#include <vector>

template <class T, int Step> __global__ void spread(T *out)
{
    out[std::min<unsigned>(threadIdx.x * Step, 62)] = std::sqrt(T(threadIdx.x)) + sqrt(2);
}

void launch(std::vector<float> &host)
{
    float *out;
    cudaMalloc(&out, host.size() * sizeof(float) + max(1, 2) + sqrtf(4));
    spread<float, 2><<<1, 32>>>(out);
}
