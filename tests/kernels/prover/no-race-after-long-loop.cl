// args: --local_size=1024 --num_groups=2
// expect: verified
__kernel void k(__global float *out, __global const float *in)
{
    int id = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < 100000; i++)
        sum += in[i];
    out[id % 2048] = sum + id;
}
