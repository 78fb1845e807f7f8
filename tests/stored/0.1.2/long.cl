// Whole groups would take too long to get there, so the two threads run alone.
__kernel void k(__global float *out, __global const float *in)
{
    int id = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < 100000; i++)
        sum += in[i];
    out[id % 2047] = sum + id;
}
