// expect: conditional
// output: the strides of out do not overlap
// Nothing but its type bounds the column, so a relation between the strides would have to leave room for 2^31 of them.
kernel void rows(global char *out, int columns, ulong step, ulong pitch, ulong slab)
{
    for (int i = 2 * get_local_id(0); i < columns; i += 2 * get_local_size(0)) {
        global float *pair = (global float *)(out + get_group_id(1) * slab + get_group_id(0) * pitch + i * step);
        pair[0] = i; // finding: race
    }
}
