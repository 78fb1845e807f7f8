// Adds up n values, where n is at most 64.
__kernel void total(__global const float *in, __global float *out, int n)
{
    __local float tile[64];
    int t = get_local_id(0);

    tile[t] = t < n ? in[t] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (t == 0) {
        float sum = 0;
        for (int i = 0; i < 64; i++)
            sum += tile[i];
        *out = sum;
    }
}
