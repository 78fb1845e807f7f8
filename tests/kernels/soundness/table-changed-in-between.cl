// args: --local_size=64 --num_groups=1
// expect: defect
__kernel void last(__global int *out, int rounds)
{
    __requires(rounds > 1);
    __local int cell;
    for (int round = 0; round < rounds; round++) {
        if (round == 0 || get_local_id(0) == 0)
            cell = 1; // finding: race
        out[get_local_id(0)] = cell; // finding: race
        barrier(CLK_LOCAL_MEM_FENCE);
        cell = 2;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
