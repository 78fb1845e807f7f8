// expect: conditional
// output: blockDim.x * gridDim.x <= 640
__global__ void k(int *image)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    image[y * 640 + x] = x; // finding: race
}
