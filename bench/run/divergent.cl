// args: global=262144 local=256 steps=int:262144
// Counts Collatz steps: neighbours take different branches, for different numbers of iterations.
__kernel void divergent(__global int *steps)
{
    ulong n = get_global_id(0) + 1;
    int count = 0;
    for (; n != 1; count++) {
        if (n & 1)
            n = 3 * n + 1;
        else
            n >>= 1;
    }
    steps[get_global_id(0)] = count;
}
