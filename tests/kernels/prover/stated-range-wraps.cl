// args: --local_size=64 --num_groups=1
// expect: verified
// A wrap that the stated range allows is a fault, not a size limit.
kernel void k(global int *a, uint step)
{
    __requires(step > 0 && step <= 1u << 25);
    a[(uint)get_local_id(0) * step] = get_local_id(0);
}
