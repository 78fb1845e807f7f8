// args: -cl-std=CL2.0 --local_size=128 --num_groups=4
// expect: verified
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
// Adds up the sub-groups' sums.
kernel void group_total(global const int *in, global int *out)
{
    local int partial[16];
    const int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = sum;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int total = 0;
        for (uint s = 0; s < get_num_sub_groups(); s++)
            total += partial[s];
        out[get_group_id(0)] = total;
    }
}
