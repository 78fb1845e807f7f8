// Replaces each value by the sum of those up to it in its work-group.
__kernel void prefix_sum(__global int *values)
{
    __local int sums[64];
    int t = get_local_id(0);

    sums[t] = values[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);

    for (int distance = 1; distance < 64; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[t] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    values[get_global_id(0)] = sums[t];
}
