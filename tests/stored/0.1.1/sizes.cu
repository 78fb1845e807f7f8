__global__ void clear(float *out, int width)
{
    int x = blockIdx.x * 64 + threadIdx.x;
    out[blockIdx.y * width + x] = x;
}

int main()
{
    int widths[100];
    for (int i = 0; i < 100; i++)
        widths[i] = (i + 1) * 96;
    for (int j = 0; j < 100; j++) {
        float *out;
        cudaMalloc(&out, 8 * widths[j] * sizeof(float));
        clear<<<dim3((widths[j] + 63) / 64, 8), 64>>>(out, widths[j]);
    }
}
