// expect: unknown
// output: get_local_size(0) <= 32
// Each group takes 32 elements, so larger groups overlap.
__kernel void k(__global int *a)
{
    a[32 * get_group_id(0) + get_local_id(0)] += 1; // finding: race
}
