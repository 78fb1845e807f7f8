// args: --blockDim=256 --gridDim=*
// expect: conditional
__global__ void unpack(float *out, const unsigned char *packed, long count)
{
    for (long i = 2 * (blockIdx.x * blockDim.x + threadIdx.x); i < count; i += gridDim.x * blockDim.x) {
        long start = i - i % 32, pair = i % 32 / 2;
        unsigned char both = packed[i / 32 * 18 + 2 + pair];
        out[start + pair] = (both & 15) + threadIdx.x; // finding: race
        out[start + pair + 16] = (both >> 4) * 0.5f;
    }
}
