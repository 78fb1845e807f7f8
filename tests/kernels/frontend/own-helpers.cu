// The program's own helpers are used, and the missing ones are supplied.
// args: --blockDim=8 --gridDim=1
// expect: verified
template <class T> __device__ T clamp(T value, T, T) { return value; }
__device__ int max(int *pair);

__global__ void helpers(float4 *out)
{
    __device__ __shared__ uint unused[4];
    float3 v = normalize(make_float3(threadIdx.x)) * 2 + make_float3(out[threadIdx.x]);
    out[clamp((int)threadIdx.x, 0, 3)] = make_float4(v, dot(v, v));
}
