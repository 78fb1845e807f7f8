// args: --blockDim=64 --gridDim=1
// expect: unknown
// output: --instantiate='spread<T, STEP>'
namespace shapes {
template <typename T, int STEP = 1>
__global__ void __launch_bounds__(64) spread(T *out)
{
    out[threadIdx.x * STEP] = threadIdx.x;
}
} // namespace shapes

__global__ void count(int *out) { out[threadIdx.x] = threadIdx.x; }
