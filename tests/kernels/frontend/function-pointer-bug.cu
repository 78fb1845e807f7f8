// args: --blockDim=8 --gridDim=1
// expect: defect
struct Placer { __device__ virtual int place(int t) const { return t; } };
struct Reverser : Placer { __device__ int place(int t) const override { return 7 - t; } };

__device__ int same(int t) { return t; }
__device__ int twice(int t) { return 2 * t; }

__global__ void dispatch(int *out, bool wide)
{
    Reverser reverser;
    const Placer &placer = reverser;
    int (*spread)(int) = threadIdx.x < 4 ? same : twice;
    out[spread(placer.place(threadIdx.x))] = threadIdx.x; // finding: race
}
