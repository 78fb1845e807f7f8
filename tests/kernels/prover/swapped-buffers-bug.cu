// args: --blockDim=64 --gridDim=1 --disable=exhaustive
// expect: defect
__global__ void k(float *out, int steps)
{
    __requires(steps >= 0 && steps <= 100000);
    __shared__ float a[64], b[64];
    float *from = a, *to = b;
    a[threadIdx.x] = threadIdx.x;
    __syncthreads();
    for (int i = 0; i < steps; i++) {
        to[threadIdx.x] = from[(threadIdx.x + 1) % 64]; // finding: race
        float *old = from;
        from = to;
        to = old;
    }
    out[threadIdx.x] = from[threadIdx.x];
}
