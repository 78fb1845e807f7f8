// args: --local_size=64 --num_groups=1
// expect: unknown
__kernel void k(__global int *out, int n)
{
    __local int tile[64];
    tile[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t event = async_work_group_strided_copy(out, tile, 64, n & 1, 0); // finding: race
    wait_group_events(1, &event);
}
