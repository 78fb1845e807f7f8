// args: --local_size=32 --num_groups=3
// expect: conditional
// output: count >= 96

__kernel void clear(__global int *out, int count)
{
    int i = get_global_id(0);
    __assert(i < count); // finding: assertion
    out[i] = 0;
}
