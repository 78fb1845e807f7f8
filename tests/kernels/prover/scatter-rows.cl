// expect: conditional
// output: the strides of out do not overlap: row_bytes, plane_bytes
// output: the values loaded from rows are distinct
__kernel void k(__global char *out, __global const long *rows, int width, ulong row_bytes, ulong plane_bytes)
{
    __global int *row = (__global int *)(out + rows[get_group_id(0)] * row_bytes + get_group_id(1) * plane_bytes);
    for (int x = get_local_id(0); x < width; x += get_local_size(0))
        row[x] = get_group_id(0) + get_group_id(1); // finding: race
}
