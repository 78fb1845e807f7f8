// args: --local_size=8 --num_groups=2 --pointer-bitwidth=32
// expect: verified
kernel void narrow(global int *out)
{
    __assert(sizeof(size_t) == 4);
    global int *end = (global int *)(size_t)out + 16;
    end[-1 - get_global_id(0)] = get_global_id(0);
}
