// expect: defect
// args: --blockDim=64 --gridDim=8
// Forms the probability-weighted sum of value vectors for one attention head per block.
template <int TILE, int DIM>
__global__ void mix_values(const float* __restrict__ probs, const float* __restrict__ values,
                           float* __restrict__ out, int tokens)
{
    __requires(tokens > 0 && tokens <= 32768);
    __shared__ float v_tile[TILE][DIM];
    __shared__ float p_tile[TILE];
    const int d = threadIdx.x;
    probs += (size_t)blockIdx.x * tokens;
    values += (size_t)blockIdx.x * tokens * DIM;

    float acc = 0.0f;
    for (int base = 0; base < tokens; base += TILE) {
        for (int r = 0; r < TILE; ++r) {
            if (base + r < tokens)
                v_tile[r][d] = values[(base + r) * DIM + d];
        }
        if (d < TILE)
            p_tile[d] = base + d < tokens ? probs[base + d] : 0.0f;
        __syncthreads();

#pragma unroll
        for (int r = 0; r < TILE; ++r)
            acc = fmaf(p_tile[r], v_tile[r][d], acc); // finding: uninit
        __syncthreads();
    }
    out[blockIdx.x * DIM + d] = acc;
}

template __global__ void mix_values<32, 64>(const float*, const float*, float*, int);
