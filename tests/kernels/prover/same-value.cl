// args: --local_size=64 --num_groups=4
// expect: verified
kernel void k(global int *found, global const int *in, int wanted)
{
    __requires(wanted == 0);
    if (in[get_global_id(0)] >= wanted)
        *found = 1;
}
