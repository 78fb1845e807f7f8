// Blurs each row of an image. A work-group keeps 64 pixels, and one more at each end, in local memory.
__kernel void blur_rows(__global const float *in, __global float *out, int width)
{
    __local float line[64 + 2];
    int t = get_local_id(0);
    int x = get_global_id(0), row = get_global_id(1) * width;

    if (x <= width) {
        line[t + 1] = in[row + min(x, width - 1)];
        if (t == 0)
            line[0] = in[row + max(x - 1, 0)];
        if (t == 63)
            line[65] = in[row + min(x + 1, width - 1)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (x < width)
        out[row + x] = (line[t] + 2 * line[t + 1] + line[t + 2]) / 4;
}
