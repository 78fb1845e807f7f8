// expect: conditional
#include <stdlib.h>

__global__ void gather(float *out, const float *table, const int *rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[rows[i]];
}

void random(int *values, int count);

int main(int argc, char **argv)
{
    int *host = (int *)malloc(1024 * sizeof(int)), *rows;
    float *out, *table;
    cudaMalloc(&out, 1024 * sizeof(float));
    cudaMalloc(&table, 50 * sizeof(float));
    cudaMalloc(&rows, 1024 * sizeof(int));
    for (int i = 0; i < 1024; i++)
        host[i] = rand() % 50;
    random(host, 1024);
    cudaMemcpy(rows, host, 1024 * sizeof(int), cudaMemcpyHostToDevice);
    gather<<<4, 256>>>(out, table, rows);
}
