// expect: defect
// args: --blockDim=256 --gridDim=8 --kernel-arrays=last_step_logits,4718592000,4096000
// Extracts the logits of the final position of each sequence and divides them by a temperature.
#include <cuda_fp16.h>

__device__ __forceinline__ int row_start(int seq, int pos, int positions, int vocab)
{
    return (seq * positions + pos) * vocab;
}

__global__ void last_step_logits(const __half* __restrict__ logits, float* __restrict__ out,
                                 int positions, int vocab, float temperature)
{
    __requires(positions > 0 && positions <= 2304);
    __requires(vocab > 0 && vocab <= 128000);
    const int seq = blockIdx.x;
    const __half* row = logits + row_start(seq, positions - 1, positions, vocab);
    const float inv = __frcp_rn(temperature);

    for (int v = threadIdx.x; v < vocab; v += blockDim.x)
        out[seq * vocab + v] = __half2float(row[v]) * inv; // finding: bounds
}
