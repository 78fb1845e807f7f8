// Doubles a table of weights.
__constant__ float weights[64];

__global__ void rescale()
{
    weights[threadIdx.x] *= 2;
}
