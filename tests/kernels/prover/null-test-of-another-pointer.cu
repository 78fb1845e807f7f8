// args: --blockDim=1 --gridDim=1
// expect: unknown
// The kernel stores `data` and tests what may be a copy of it. That is no reason to call it with a null `data`.
__global__ void k(int *data, int **slots, int *out)
{
    out[0] = data[0];
    slots[0] = data;
    out[1] = slots[1] == nullptr;
}
