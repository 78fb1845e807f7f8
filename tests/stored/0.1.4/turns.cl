__kernel void k(__global int *out)
{
    for (int step = 0; step < 2000000; step++) {
        out[get_local_id(0)] += step + 1; // finding: race
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
