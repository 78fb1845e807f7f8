// args: --blockDim=64 --gridDim=1 --instantiate=shapes::spread<float> --instantiate=shapes::spread<int,0> --instantiate=elsewhere<int>
// expect: defect
// output: spread<float, 1>
namespace shapes {
template <typename T, int STEP = 1>
__global__ void __launch_bounds__(64) spread(T *out)
{
    out[threadIdx.x * STEP] = threadIdx.x; // finding: race
}
} // namespace shapes
