// args: --blockDim=32 --gridDim=2
// expect: defect
#include <cooperative_groups.h>

__global__ void rotate(int *a)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int next = a[(grid.thread_rank() + 32) % grid.size()];
    __syncthreads();
    a[grid.thread_rank()] = next; // finding: race
}
