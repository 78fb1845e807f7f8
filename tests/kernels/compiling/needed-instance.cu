// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: not a structure
template <class T> __global__ void count(T *out) { out[threadIdx.x].x = 0; }

void run(int2 *pairs, int *plain)
{
    count<<<1, 64>>>(pairs);
    count<<<1, 64>>>(plain);
}
