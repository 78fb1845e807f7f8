// expect: unknown
// Groups of 32 threads are safe. One read that races in larger ones is reached only for some contents.
kernel void widest(global int *best, int n)
{
    __requires(n > 0 && n <= 128);
    int i = 32 * get_group_id(0) + get_local_id(0);
    if (i < n)
        best[2 * i] = best[2 * i] >= best[2 * i + 1] ? best[2 * i] // finding: race
                                                     : best[2 * i + 1];
}
