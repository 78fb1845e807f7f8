// expect: conditional
// output: axis <= 2
__kernel void k(__global int *out, int axis, int a, int b, int c, int d, int e, int f, int g, int h)
{
    __requires(a < b && b < c && c < d && d < e && e < f && f < g && g < h && h < get_local_size(0) + get_num_groups(0));
    int starts[3] = {0, 0, 0};
    starts[axis] = a; // finding: bounds
    out[get_global_id(0)] = starts[0] + starts[1] + starts[2];
}
