// args: --blockDim=128 --gridDim=4
// expect: defect
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

// Subtracts the block's largest value from each.
__global__ void subtract_peak(float *data)
{
    __shared__ float peaks[4];
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<32>(block);
    const int i = blockIdx.x * 128 + block.thread_rank();
    const float peak = cg::reduce(tile, data[i], cg::greater<float>());
    if (tile.thread_rank() == 0)
        peaks[tile.meta_group_rank()] = peak; // finding: race
    tile.sync();
    data[i] -= fmaxf(fmaxf(peaks[0], peaks[1]), fmaxf(peaks[2], peaks[3])); // finding: race
}
