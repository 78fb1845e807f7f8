// args: --local_size=32 --num_groups=1
// expect: defect
// `y` is the length of an inner loop, whose end depends on a carried value that differs between threads.
__kernel void k(__global const int *d, int n)
{
    __requires(n >= 2 && n < 1000);
    int x = get_local_id(0), y = 0;
    for (int i = 0; i < n; i++) {
        if (y & 1)
            barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence
        for (y = 0; d[y] < x; y++) {
        }
        x = x * 3 % 17;
    }
}
