// Transposes a matrix through a shared tile, so that both the reads and the writes are coalesced.
#define TILE 16

__global__ void transpose(const float *in, float *out)
{
    __shared__ float tile[TILE][TILE + 1];
    int width = gridDim.x * TILE, height = gridDim.y * TILE;

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = in[y * width + x];

    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}
