// args: --blockDim=128 --gridDim=1
// expect: verified
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <vector>
namespace cg = cooperative_groups;

__global__ void sums(int *out, const int *in)
{
    __shared__ cg::block_tile_memory<128> scratch;
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(scratch));
    int sum = cg::reduce(tile, in[threadIdx.x], cg::plus<int>()) + threadIdx.x;
    if (tile.thread_rank() % 64 == 0)
        memcpy(&out[tile.meta_group_rank()], &sum, sizeof sum);
    memset(&out[2 + threadIdx.x], 0, sizeof(int));
}
