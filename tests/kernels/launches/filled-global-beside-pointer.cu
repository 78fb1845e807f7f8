// expect: conditional
#include <stdlib.h>

__global__ void gather(float *out, const float *table, const int *rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[rows[i]];
}

int host[1024];
int *find_labels();

int main(int argc, char **argv)
{
    int *rows;
    float *out, *table;
    cudaMalloc(&out, 1024 * sizeof(float));
    cudaMalloc(&table, 50 * sizeof(float));
    cudaMalloc(&rows, 1024 * sizeof(int));
    int *labels = find_labels();
    for (int i = 0; i < 1024; i++) {
        host[i] = rand() % 50;
        labels[i] = 50;
    }
    cudaMemcpy(rows, host, 1024 * sizeof(int), cudaMemcpyHostToDevice);
    gather<<<4, 256>>>(out, table, rows);
}
