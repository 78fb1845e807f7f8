// Each work-group adds up 64 values, halving the list at each step.
__kernel void sum(__global const float *in, __global float *out)
{
    __local float partial[64];
    int t = get_local_id(0);

    partial[t] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int step = 32; step > 0; step /= 2) {
        if (t < step)
            partial[t] += partial[t + step];
    }

    if (t == 0)
        out[get_group_id(0)] = partial[0];
}
