// args: --blockDim=64 --gridDim=2
// expect: defect
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda_fp8.h>

namespace cg = cooperative_groups;

__global__ void sums(const __nv_fp8_e4m3 *in, __nv_bfloat16 *out, int *count)
{
    __shared__ float partial[4];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    float sum = cg::reduce(tile, (float)in[cg::this_grid().thread_rank()], cg::plus<float>());
    if (tile.thread_rank() == 0)
        partial[tile.meta_group_rank()] = sum;
    tile.sync();
    out[cg::this_grid().thread_rank()] = partial[threadIdx.x % 4]; // finding: race
    cuda::atomic_ref<int, cuda::thread_scope_device>(*count).fetch_add(1, cuda::memory_order_relaxed);
}
