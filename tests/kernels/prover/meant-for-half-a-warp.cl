// expect: unknown
// output: get_local_size(0) <= 16
__kernel void k(__global int *a)
{
    a[16 * get_group_id(0) + get_local_id(0)] += 1; // finding: race
}
