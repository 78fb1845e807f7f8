// args: --local_size=64 --num_groups=4
// expect: defect
__kernel void tiles(__global float *out, int rows, int tile, uchar first)
{
    __requires(rows > 0 && rows % 64 == 0 && tile > 0 && tile < 100 && tile % 32 == 0 && first < 3);
    if (first * tile + get_global_id(0) >= rows)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence
}
