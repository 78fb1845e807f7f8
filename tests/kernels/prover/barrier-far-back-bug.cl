// args: --local_size=32 --num_groups=1 --disable=exhaustive
// expect: defect
// The last barrier may be many iterations back; each stretch between two has its own row.
kernel void k(local int *s, int n)
{
    __requires(n > 0 && n <= 1000);
    for (int i = 0; i < n; i++) {
        if (i % 4 == 0)
            barrier(CLK_LOCAL_MEM_FENCE);
        s[get_local_id(0) + i % 4] = get_local_id(0); // finding: race
    }
}
