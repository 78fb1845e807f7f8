// args: --disable=z3
// expect: conditional
// output: N >= 128 * gridDim.x * gridDim.z
__global__ void __launch_bounds__(256) k(short *C, int M, int N)
{
    int column = blockIdx.z * gridDim.x + blockIdx.x, t = threadIdx.y * blockDim.x + threadIdx.x;
    int warp = t / 32, lane = t % 32;
    if (blockIdx.y * 128 + t / 2 >= M || column * 128 + t % 16 * 8 >= N)
        return;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int m = blockIdx.y * 128 + warp % 2 * 64 + i * 16 + lane / 4;
            int n = column * 128 + warp / 2 * 32 + j * 8 + lane % 4 * 2;
            *(int *)&C[m * N + n] = t; // finding: race
            *(int *)&C[(m + 8) * N + n] = t;
        }
}
