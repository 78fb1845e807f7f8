// args: -cl-std=CL2.0 --local_size=64 --num_groups=4
// expect: defect
// The prefix sums within each work-group.
kernel void group_prefix(global const int *in, global int *out, int n)
{
    __requires(n > 0 && n <= 256);
    const int i = get_global_id(0);
    if (i < n)
        out[i] = work_group_scan_inclusive_add(in[i]); // finding: divergence
}
