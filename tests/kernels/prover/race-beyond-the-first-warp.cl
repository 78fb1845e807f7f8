// expect: defect
// Groups of 32 are safe only because they never get here.
__kernel void k(__global int *a)
{
    if (get_local_id(0) >= 32)
        a[get_group_id(0)] = get_local_id(0); // finding: race
}
