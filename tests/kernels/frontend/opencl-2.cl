// OpenCL C 2.0 needs no flag.
// args: --local_size=8 --num_groups=2
// expect: verified
kernel void totals(global atomic_int *total, global int *out)
{
    int sum = work_group_reduce_add((int)get_local_linear_id());
    atomic_fetch_add_explicit(total, sum, memory_order_relaxed, memory_scope_device);
    out[get_global_linear_id()] = sum;
}
