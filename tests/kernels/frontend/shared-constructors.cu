// args: --blockDim=64 --gridDim=1
// expect: verified
// nvcc runs no constructor for a shared variable, whatever it would do.
struct Zeroed {
    float x = 0;
};
struct ForHost {
    float x;
    ForHost() {}
};
template <class A, class B> struct Pair {
    A x;
    B y;
    __device__ Pair() : x(1), y(2) {}
};

__shared__ Zeroed outside[64];

template <int N> __global__ void k(float *out)
{
    static __shared__ alignas(16) Pair<float, int> first[N], second[2][N];
    __shared__ ForHost lone;
    int t = threadIdx.x;
    auto fill = [=] { second[1][t].x = t; };
    fill();
    first[t].x = outside[t].x = t;
    if (t == 0)
        lone.x = 1;
    __syncthreads();
    out[t] = first[63 - t].x + second[1][63 - t].x + outside[63 - t].x + lone.x;
}

template __global__ void k<64>(float *);
