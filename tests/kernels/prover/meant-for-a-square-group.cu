// expect: unknown
// Groups of one row get past the barrier together, and then race. Squares of 16 run clean.
__global__ void k(float *out, const float *in, int rows, int columns)
{
    __shared__ float tile[64][17];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (4 * y < rows && x < columns) {
        for (int i = 0; i < 4; i++)
            tile[4 * threadIdx.y + i][threadIdx.x] = in[(4 * y + i) * columns + x];
        __syncthreads();
        int to = (blockIdx.x * blockDim.x + threadIdx.y) * rows + 4 * (blockIdx.y * blockDim.y + threadIdx.x);
        out[to / 4] = tile[4 * threadIdx.x][threadIdx.y];
    }
}
