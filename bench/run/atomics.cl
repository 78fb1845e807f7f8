// args: global=262144 local=256 in=int:2097152 counts=int:256
// A histogram, in local memory and then in global memory.
__kernel void atomics(__global const int *in, __global int *counts)
{
    __local int bins[256];
    int t = get_local_id(0);
    bins[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++)
        atomic_inc(&bins[in[i * get_global_size(0) + get_global_id(0)] * 2654435761u >> 24]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&counts[t], bins[t]);
}
