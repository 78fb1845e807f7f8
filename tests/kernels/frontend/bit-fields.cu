// Setting a bit-field reads its neighbours, and copying a struct reads its padding. Neither needs a value.
// args: --blockDim=8 --gridDim=1
// expect: verified
struct Item {
    unsigned low : 4, high : 28;
    char tag;
};

__global__ void items(Item *out)
{
    __shared__ Item s[8];
    s[threadIdx.x].low = 1;
    s[threadIdx.x].high = 2;
    s[threadIdx.x].tag = 'a';
    __syncthreads();
    Item item = s[7 - threadIdx.x];
    out[threadIdx.x] = item;
}
