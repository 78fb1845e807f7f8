// args: --blockDim=128 --gridDim=4
// expect: defect
// An inclusive scan of each warp's values, through shared memory.
__global__ void warp_scan(const int *in, int *out)
{
    __shared__ int work[128];
    const unsigned t = threadIdx.x, lane = t % 32;
    work[t] = in[blockIdx.x * 128 + t];
    __syncwarp();
    for (unsigned d = 1; d < 32; d *= 2) {
        const int left = lane >= d ? work[t - d] : 0; // finding: race
        work[t] += left; // finding: race
        __syncwarp();
    }
    out[blockIdx.x * 128 + t] = work[t];
}
