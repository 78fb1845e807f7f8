// args: --blockDim=128 --gridDim=2
// expect: defect
// Spreads the smallest label around a ring until nothing changes.
__global__ void spread_labels(int *labels)
{
    __shared__ int ring[128];
    const int t = threadIdx.x;
    ring[t] = labels[blockIdx.x * 128 + t];
    __syncthreads();
    for (;;) {
        const int smaller = min(ring[t], ring[(t + 1) % 128]); // finding: race
        const bool changed = smaller != ring[t];
        ring[t] = smaller; // finding: race
        if (!__syncthreads_or(changed))
            break;
    }
    labels[blockIdx.x * 128 + t] = ring[t];
}
