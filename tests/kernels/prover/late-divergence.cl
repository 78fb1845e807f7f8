// args: --local_size=1024 --num_groups=1
// expect: defect
// The values take too long to compute, but the barrier depends on none of them.
__kernel void k(__global float4 *out, __global const float4 *in)
{
    int id = get_local_id(0), rounds = 0;
    float4 sum = 0;
    for (; rounds < 4000; rounds++) {
        float4 x = in[rounds];
        sum = mad(sum, x, x * x) / (sum * sum + x * (x + 1.0f) + 2.0f) - (sum - x) * (sum + x);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = sum;
    if (id < 1000)
        barrier(CLK_GLOBAL_MEM_FENCE); // finding: divergence
}
