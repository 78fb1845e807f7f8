// Transposes each 32 by 32 matrix of a batch. It is correct, but a column of the tile lies in one bank.
__global__ void transpose(const float *in, float *out)
{
    __shared__ float tile[32][32];
    int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * 1024;
    tile[y][x] = in[first + y * 32 + x];
    __syncthreads();
    out[first + y * 32 + x] = tile[x][y];
}
