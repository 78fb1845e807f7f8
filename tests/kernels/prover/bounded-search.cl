// args: --local_size=8 --num_groups=1 --loop-unwind=2
// expect: unknown
// output: proves nothing
kernel void k(global int *a, int n)
{
    for (int i = 0; i < n; i++)
        a[get_local_id(0)] += i;
}
