// args: --local_size=8 --num_groups=1
// expect: verified
kernel void k(global uint4 *v)
{
    v[0].w = 1;
}
