// The kernel that arguments, preconditions and witnesses are read for. It has each kind of parameter, and races.
__kernel void sample(__global int *out, __global const uint *index, __local float *tile, int n, uchar small, float scale,
                     int2 size)
{
    int t = get_local_id(0);
    tile[t] = scale * t;
    out[index[t] + n + small] = tile[t ^ 1] + size.x + size.y;
}
