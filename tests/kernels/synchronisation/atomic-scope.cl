// args: -cl-std=CL2.0 --local_size=64 --num_groups=8
// expect: verified
// Appends the indices of the positive values to a list.
kernel void list_positive(global const float *in, global int *list, global atomic_int *length)
{
    const int i = get_global_id(0);
    if (in[i] > 0) {
        const int slot = atomic_fetch_add_explicit(length, 1, memory_order_relaxed, memory_scope_device);
        list[slot] = i;
    }
}
