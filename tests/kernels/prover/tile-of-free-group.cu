// expect: conditional
// output: blockDim.y <= 16
__global__ void transpose(float *out, const float *in)
{
    __shared__ float tile[16][16];
    int width = gridDim.x * 16, x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    __syncthreads();
    out[y * width + x] = tile[threadIdx.x][threadIdx.y];
}
