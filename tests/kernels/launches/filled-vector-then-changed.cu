// expect: conditional
#include <stdlib.h>
#include <vector>

__global__ void gather(float *out, const float *table, const int *rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[rows[i]];
}

int main(int argc, char **argv)
{
    int *rows;
    std::vector<int> host(1024);
    float *out, *table;
    cudaMalloc(&out, 1024 * sizeof(float));
    cudaMalloc(&table, 50 * sizeof(float));
    cudaMalloc(&rows, 1024 * sizeof(int));
    for (size_t i = 0; i < host.size(); i++)
        host[i] = rand() % 50;
    host.back() = 50;
    cudaMemcpy(rows, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    gather<<<4, 256>>>(out, table, rows);
}
