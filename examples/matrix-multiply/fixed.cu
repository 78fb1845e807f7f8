// c = a * b, a tile at a time. Each row of `a` has `depth` values, which is a multiple of the tile.
#define TILE 16

__global__ void multiply(const float *a, const float *b, float *c, int depth)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
    int width = gridDim.x * TILE;

    float total = 0;
    for (int start = 0; start < depth; start += TILE) {
        a_tile[ty][tx] = a[row * depth + start + tx];
        b_tile[ty][tx] = b[(start + ty) * width + column];
        __syncthreads();

        for (int k = 0; k < TILE; k++)
            total += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();
    }
    c[row * width + column] = total;
}
