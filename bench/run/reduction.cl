// args: global=1048576 local=256 in=float:1048576 out=float:4096
__kernel void reduction(__global const float *in, __global float *out)
{
    __local float partial[256];
    int t = get_local_id(0);
    partial[t] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 128; step > 0; step >>= 1) {
        if (t < step)
            partial[t] += partial[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = partial[0];
}
