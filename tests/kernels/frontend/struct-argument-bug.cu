// The scalars of a by-value argument are inputs, and its pointers are arrays of their own.
// args: --blockDim=32 --gridDim=4
// expect: defect
struct Extent { int x, y; };
struct View {
    float *planes[2];
    Extent extent;
    __device__ float &at(int plane, int x, int y) const { return (plane ? planes[1] : planes[0])[y * extent.x + x]; }
};

template <class F> __device__ void each(F f) { f(threadIdx.x, blockIdx.x); }

__global__ void copy_plane(View view)
{
    __requires(view.extent.x >= 32 && view.extent.x <= 4096);
    each([&](int x, int y) { view.at(1, x, y) = view.at(1, x + 1, y); }); // finding: race
}
