// expect: verified
// output: the global offset is 0
__kernel void k(__global int *a)
{
    if (get_global_offset(0))
        a[0] = get_global_id(0);
}
