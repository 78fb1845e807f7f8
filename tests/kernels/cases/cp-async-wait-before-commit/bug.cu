// expect: defect
// args: --blockDim=256 --gridDim=8
// Takes zero-padded central differences of a stream of frames, prefetching the next frame into a second shared buffer.
#include <cuda_pipeline.h>

constexpr int FRAME = 256;

__global__ void frame_slopes(const float* __restrict__ in, float* __restrict__ out, int frames)
{
    __requires(frames > 0 && frames <= 1024);
    __shared__ float ring[2][FRAME + 2];
    const int t = threadIdx.x;
    in += (size_t)blockIdx.x * frames * FRAME;
    out += (size_t)blockIdx.x * frames * FRAME;

    for (int k = t; k < FRAME + 2; k += FRAME)
        ring[0][k] = ring[1][k] = 0.0f;
    __syncthreads();

    __pipeline_memcpy_async(&ring[0][t + 1], &in[t], sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(0);

    for (int f = 0; f < frames; ++f) {
        const int cur = f & 1;
        if (f + 1 < frames)
            __pipeline_memcpy_async(&ring[cur ^ 1][t + 1], &in[(f + 1) * FRAME + t], sizeof(float)); // finding: race
        __pipeline_wait_prior(1);
        __syncthreads();

        out[f * FRAME + t] = 0.5f * (ring[cur][t + 2] - ring[cur][t]); // finding: race
        __pipeline_commit();
        __syncthreads();
    }
}
