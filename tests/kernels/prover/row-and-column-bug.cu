// args: --blockDim=128 --gridDim=1
// expect: defect
__global__ void k(float *out, int rounds)
{
    int row = threadIdx.x / 35, column = threadIdx.x % 35;
    for (int i = 0; i < rounds; i++) {
        out[row * 36 + column] = threadIdx.x; // finding: race
        column += 127;
        row += column / 35;
        column %= 35;
    }
}
