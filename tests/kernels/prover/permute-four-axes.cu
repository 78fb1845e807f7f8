// args: --disable=z3
// expect: verified
__global__ void k(const float* m, float* out, int d1, int d2, int d3, int d4) {
    __requires(d1>0&&d2>0&&d3>0&&d4>0);
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < d1 * d2 * d3 * d4) {
        int a = (i / (d2 * d3 * d4)) % d1, b = (i / (d3 * d4)) % d2, c = (i / d4) % d3, d = i % d4;
        out[d * (d3 * d1 * d2) + c * (d1 * d2) + a * d2 + b] = m[i];
    }
}
