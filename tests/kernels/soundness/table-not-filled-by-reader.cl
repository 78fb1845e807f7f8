// args: --local_size=32,4 --num_groups=1,1
// expect: defect
__kernel void scale(__global int *data, __global const int *weights, int count)
{
    __local int table[128];
    uint x = get_local_id(0), y = get_local_id(1);
    for (uint i = x; i < 64 && y; i += 32)
        table[i] = weights[i];
    for (int round = 0; round < count; round++) {
        table[64 + x] = 0;
        data[y * 32 + x] += table[x]; // finding: race
    }
}
