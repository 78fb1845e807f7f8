// args: --blockDim=64 --gridDim=4
// expect: verified
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

// Smooths a ring for some steps, between two buffers.
__global__ void smooth_ring(float *a, float *b, int steps)
{
    __requires(steps > 0 && steps <= 50);
    const cg::grid_group grid = cg::this_grid();
    const int i = grid.thread_rank();
    for (int step = 0; step < steps; step++) {
        b[i] = 0.5f * (a[(i + 1) % 256] + a[(i + 255) % 256]);
        grid.sync();
        a[i] = b[i];
        grid.sync();
    }
}
