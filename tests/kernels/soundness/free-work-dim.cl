// expect: defect
__kernel void k(__global int *a)
{
    if (get_work_dim() == 1)
        a[0] = get_global_id(0) + get_global_id(1); // finding: race
}
