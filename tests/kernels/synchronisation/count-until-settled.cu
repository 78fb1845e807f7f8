// args: --blockDim=128 --gridDim=2
// expect: verified
// Spreads the smallest label around a ring until nothing changes.
__global__ void spread_labels(int *labels)
{
    __shared__ int ring[128];
    const int t = threadIdx.x;
    ring[t] = labels[blockIdx.x * 128 + t];
    __syncthreads();
    for (;;) {
        const int smaller = min(ring[t], ring[(t + 1) % 128]);
        const bool changed = smaller != ring[t];
        __syncthreads();
        ring[t] = smaller;
        if (!__syncthreads_or(changed))
            break;
    }
    labels[blockIdx.x * 128 + t] = ring[t];
}
