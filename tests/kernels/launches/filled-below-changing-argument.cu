// expect: conditional
#include <stdlib.h>

__global__ void gather(float *out, const float *table, const int *rows, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(rows[i] >= 0 && rows[i] < n); // finding: assertion
    out[i] = table[rows[i]];
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n <= 0)
        return 1;
    int *host = (int *)malloc(1024 * sizeof(int)), *rows;
    float *out, *table;
    cudaMalloc(&out, 1024 * sizeof(float));
    cudaMalloc(&table, n * sizeof(float));
    cudaMalloc(&rows, 1024 * sizeof(int));
    for (int i = 0; i < 1024 && n > 0; i++)
        host[i] = rand() % n--;
    cudaMemcpy(rows, host, 1024 * sizeof(int), cudaMemcpyHostToDevice);
    gather<<<4, 256>>>(out, table, rows, n);
}
