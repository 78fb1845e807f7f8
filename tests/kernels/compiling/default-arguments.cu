// args: --blockDim=64 --gridDim=1
// expect: defect
// output: only its default arguments were checked
template <typename T = int, int SHARE = 2>
__global__ void spread(T *out)
{
    out[threadIdx.x / SHARE] = threadIdx.x; // finding: race
}
