// Clang loads a whole vector to set or to get one component. The other components need no value.
// args: --local_size=8 --num_groups=1
// expect: defect
kernel void components(global float *out)
{
    local float4 v[8];
    size_t t = get_local_id(0);
    if (t > 0)
        v[t].x = t;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = v[7 - t].x; // finding: uninit
}
