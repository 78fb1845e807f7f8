// expect: conditional
// output: row >= 4 * width
// output: plane >= get_num_groups(0) * row
kernel void k(global char *out, int width, ulong row, ulong plane)
{
    global float *line = (global float *)(out + get_group_id(1) * plane + get_group_id(0) * row);
    for (int x = get_local_id(0); x < width; x += get_local_size(0))
        line[x] += 1; // finding: race
}
