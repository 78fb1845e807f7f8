// expect: unknown
// output: get_local_size(0) == 1
__kernel void k(__global int *sums, int n)
{
    for (int i = 1; i < n; i++)
        sums[i] += sums[i - 1]; // finding: race
}
