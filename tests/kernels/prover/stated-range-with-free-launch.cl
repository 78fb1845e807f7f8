// expect: unknown
// A small `n` would avoid the race, but so do groups of 32, whatever `n` is.
__kernel void k(__global int *a, int n)
{
    __requires(n > 0);
    int i = 32 * get_group_id(0) + get_local_id(0);
    if (i < n)
        a[i] += 1; // finding: race
}
