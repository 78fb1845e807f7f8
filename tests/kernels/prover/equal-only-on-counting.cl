// args: --local_size=64 --num_groups=1
// expect: defect
// The threads agree while every element is its own index, and the run is long. Other contents must still be tried.
kernel void k(global const float *in, global float *out, global float *sums)
{
    int t = get_local_id(0);
    float sum = 0;
    out[0] = fmin(in[t], 0.0f); // finding: race
    for (int i = 0; i < 8000; i++) {
        sum += in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sums[t] = sum;
}
