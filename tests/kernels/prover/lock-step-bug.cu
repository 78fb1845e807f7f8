// args: --blockDim=64 --gridDim=1 --warp-sync=32
// expect: defect
__global__ void k(int *a)
{
    const int next = a[(threadIdx.x + 1) % 64]; // finding: race
    a[threadIdx.x] = next + 1; // finding: race
}
