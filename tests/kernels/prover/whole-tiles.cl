// args: --local_size=32 --num_groups=4
// expect: conditional
// output: n % 32 == 0
kernel void k(global float *a, int n)
{
    if ((int)get_global_id(0) >= n)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence
    a[get_global_id(0)] = 0;
}
