// args: --local_size=256 --num_groups=2
// expect: defect
// The first group would take too long to finish, and the barrier keeps two threads from running alone.
__kernel void k(__global int *out)
{
    for (int step = 0; step < 2000000; step++) {
        out[get_local_id(0)] += step + 1; // finding: race
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
