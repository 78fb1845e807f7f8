// args: --local_size=* --num_groups=*
// expect: conditional
// output: tile % get_local_size(0) == 0
// output: get_local_size(0) <= 64
__kernel void tiles(__global const ushort *tiles, __global float *out, int rows, int tile)
{
    __local float part[64];
    uint row = tiles[0] * tile + get_global_id(0);
    if (row >= rows)
        return;
    if (get_local_id(1) == 1)
        part[get_local_id(0)] = out[0];
    barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence
    if (get_local_id(1) == 0)
        out[1 + row] = part[get_local_id(0)];
}
