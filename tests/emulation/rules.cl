// args: --local_size=64 --num_groups=2 -cl-std=CL2.0
#define T get_local_id(0)
#define G get_global_id(0)

kernel void returns_before_barrier()
{
    if (T == 5)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence
}

kernel void barrier_for_the_other_space(global int *a, global int *b)
{
    a[G] = 1; // finding: race
    barrier(CLK_LOCAL_MEM_FENCE);
    b[G] = a[G ^ 1]; // finding: race
}

kernel void sub_group_barrier_orders_its_own(global int *out) // proved; flags: --sub-group-size=16
{
    local int s[64];
    s[T] = 1;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[G] = s[T ^ 8];
}

kernel void sub_group_barrier_orders_no_more(global int *out) // flags: --sub-group-size=16
{
    local int s[64];
    s[T] = 1; // finding: race
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[G] = s[T ^ 16]; // finding: race
}

kernel void collectives(global int *out) // proved
{
    __assert(work_group_scan_exclusive_add(2) == 2 * T);
    __assert(work_group_reduce_max((int)T) == 63);
    __assert(work_group_broadcast((int)T * 3, 5) == 15);
}

kernel void group_copy(global const int *in, global int *out) // proved
{
    local int s[64];
    event_t done = async_work_group_copy(s, in, 64, 0);
    wait_group_events(1, &done);
    out[G] = s[63 - T];
}

kernel void read_before_the_wait(global const int *in, global int *out) // flags: --arg in=range:64:1
{
    local int s[64];
    event_t done = async_work_group_copy(s, in, 64, 0); // finding: race
    out[G] = s[T];                                      // finding: race
    wait_group_events(1, &done);
}

kernel void copied_out_with_no_barrier(global int *out)
{
    local int s[64];
    s[T] = T + 1;                                                          // finding: race
    event_t done = async_work_group_copy(out + 64 * get_group_id(0), s, 64, 0); // finding: race
    wait_group_events(1, &done);
}

kernel void copy_with_different_arguments(global const int *in)
{
    local int s[65];
    event_t done = async_work_group_copy(s + T % 2, in, 64, 0); // finding: divergence
    wait_group_events(1, &done);
}

kernel void past_the_end(global int *out)
{
    local int s[63];
    s[T] = 1; // finding: bounds
}

kernel void before_the_start(global int *out) // flags: --arg out=zeros:128
{
    out[(int)G - 1] = 1; // finding: bounds
}

kernel void bounds_unchecked(global int *out) // proved; flags: --checks=race
{
    local int s[4];
    s[1000 * (int)T - 5000] = 1;
}

kernel void private_bounds(global int *out)
{
    int own[8];
    for (int i = 0; i < 8; i++)
        own[i] = i;
    out[G] = own[T % 9]; // finding: bounds
}

kernel void null_pointer(global int *out)
{
    global int *chosen = T == 9 ? 0 : out;
    chosen[G] = 1; // finding: null
}

kernel void failed_assertion()
{
    __assert(G != 100); // finding: assertion
}

kernel void unwritten(global int *out)
{
    local int s[64], copy[64];
    if (T < 60)
        s[T] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    copy[T] = s[T] + 1; // finding: uninit
    barrier(CLK_LOCAL_MEM_FENCE);
    out[G] = copy[63 - T];
}

kernel void unwritten_but_unused(global int *out) // proved
{
    local int s[64];
    if (T < 60)
        s[T] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    int value = s[T];
    out[G] = T < 60 ? value : 0;
}

kernel void unwritten_in_the_second_group(global int *out)
{
    local int s[64];
    if (get_group_id(0) == 0)
        s[T] = 1;
    out[G] = s[T]; // finding: uninit
}

kernel void address_is_unspecified(global int *out, global const int *zero) // incomplete
{
    out[5 / zero[G]] = T;
}

kernel void branch_is_unspecified(global int *out, global const int *zero) // incomplete
{
    local int s[64];
    if (5 / zero[G] != 3)
        out[0] = T;
    else
        s[T] = 1;
    out[1 + G] = s[T];
}
