// expect: exit 7
// output: no launches were read
// The call that is left out may change `threads`, so the launch below says nothing.
__global__ void clear(int *out)
{
    __shared__ int tile[32];
    tile[threadIdx.x] = 0;
    out[blockIdx.x * blockDim.x + threadIdx.x] = tile[threadIdx.x];
}

void run(int *out)
{
    int threads = 32;
    tuner_choose(&threads);
    clear<<<1, threads>>>(out);
}
