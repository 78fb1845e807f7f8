// args: --blockDim=64 --gridDim=2
// expect: defect
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

// Two warps multiply tiles that the whole block loads.
__global__ void multiply_tiles(const half *a, float *out, int tiles)
{
    __requires(tiles > 0 && tiles <= 64);
    __shared__ half tile[256];
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0f);
    for (int k = 0; k < tiles; k++) {
        for (int i = threadIdx.x; i < 256; i += 64)
            tile[i] = a[k * 256 + i]; // finding: race
        __syncthreads();
        wmma::load_matrix_sync(left, tile, 16); // finding: race
        wmma::load_matrix_sync(right, tile, 16);
        wmma::mma_sync(sum, left, right, sum);
    }
    wmma::store_matrix_sync(out + (blockIdx.x * 2 + threadIdx.x / 32) * 256, sum, 16, wmma::mem_row_major);
}
