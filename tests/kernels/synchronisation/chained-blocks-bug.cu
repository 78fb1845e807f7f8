// args: --blockDim=64 --gridDim=4
// expect: defect
// Each block adds to the running total of the one before it.
__global__ void running_totals(const int *in, int *totals, int *out, int *ready)
{
    __requires(ready[0] == 0 && ready[1] == 0 && ready[2] == 0 && ready[3] == 0);
    const int b = blockIdx.x;
    if (threadIdx.x == 0 && b > 0) {
        while (atomicAdd(&ready[b - 1], 0) == 0) {
        }
    }
    __syncthreads();
    const int before = b > 0 ? totals[(b - 1) * 64 + threadIdx.x] : 0; // finding: race
    totals[b * 64 + threadIdx.x] = before + in[b * 64 + threadIdx.x]; // finding: race
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(&ready[b], 1);
    }
}
