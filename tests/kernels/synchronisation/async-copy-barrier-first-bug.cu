// args: --blockDim=64 --gridDim=2
// expect: defect
// Rotates a row of 16-byte items that arrives asynchronously.
__global__ void rotate_row(const float4 *in, float4 *out)
{
    __shared__ float4 row[64];
    const int t = threadIdx.x;
    const unsigned address = (unsigned)__cvta_generic_to_shared(&row[t]);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(in + blockIdx.x * 64 + t)); // finding: race
    __syncthreads();
    asm volatile("cp.async.wait_all;" ::: "memory");
    out[blockIdx.x * 64 + t] = row[(t + 5) % 64]; // finding: race
}
