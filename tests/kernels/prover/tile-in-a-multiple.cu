// args: --blockDim=256 --gridDim=[*,*]
// expect: verified
__global__ void store_tiles(short *out, int height, int width)
{
    __requires(height > 0 & width > 0 & width % 128 == 0);
    __requires(gridDim.x == width / 128);
    int id = threadIdx.x, warp = id / 32, lane = id % 32, left = blockIdx.x * 128, top = blockIdx.y * 128;
    if (top + id / 2 >= height || left + id % 16 * 8 >= width)
        return;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int y = top + warp % 2 * 64 + i * 16 + lane / 4, x = left + warp / 2 * 32 + j * 8 + lane % 4 * 2;
            *(int *)&out[y * width + x] = id;
            *(int *)&out[(y + 8) * width + x] = id;
        }
}
