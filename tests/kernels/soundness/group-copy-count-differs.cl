// args: --local_size=64 --num_groups=1
// expect: defect
__kernel void k(__global const int *in)
{
    __local int tile[64];
    event_t event = async_work_group_copy(tile, in, get_local_id(0) ? 64 : 32, 0); // finding: divergence
    wait_group_events(1, &event);
}
