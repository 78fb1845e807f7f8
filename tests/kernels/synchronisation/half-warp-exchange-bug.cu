// args: --blockDim=64 --gridDim=2
// expect: defect
// Each half-warp reverses its own sixteen values.
__global__ void reverse_halves(float *data)
{
    __shared__ float stage[64];
    const unsigned t = threadIdx.x, mask = 0xffffu << (t & 16);
    stage[t] = data[blockIdx.x * 64 + t]; // finding: race
    __syncwarp(mask);
    data[blockIdx.x * 64 + t] = stage[t ^ 31]; // finding: race
}
