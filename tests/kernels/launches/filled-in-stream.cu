// expect: verified
// output: `rows` holds only values from 0 to 49
#include <stdlib.h>

__global__ void gather(float *out, const float *table, const int *rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[rows[i]];
}

int main(int argc, char **argv)
{
    int *host, *rows;
    float *out, *table;
    cudaStream_t stream, other;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
    cudaMallocHost(&host, 1024 * sizeof(int));
    cudaMalloc(&out, 1024 * sizeof(float));
    cudaMalloc(&table, 50 * sizeof(float));
    cudaMalloc(&rows, 1024 * sizeof(int));
    for (int i = 0; i < 1024; i++)
        host[i] = rand() % 50;
    cudaMemcpyAsync(rows, host, 1024 * sizeof(int), cudaMemcpyHostToDevice, stream);
    gather<<<4, 256, 0, stream>>>(out, table, rows);
}
