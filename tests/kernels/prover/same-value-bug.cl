// args: --local_size=64 --num_groups=4
// expect: defect
kernel void k(global int *found, global const int *in, int wanted)
{
    __requires(wanted == 0);
    if (in[get_global_id(0)] >= wanted)
        *found = get_local_id(0); // finding: race
}
