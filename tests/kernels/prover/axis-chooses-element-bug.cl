// args: --local_size=64 --num_groups=1
// expect: defect
__kernel void k(__global int *out, int axis, int length)
{
    __requires(axis >= 0 && axis <= 3);
    int starts[3] = {0, 0, 0};
    starts[axis] = length; // finding: bounds
    out[get_local_id(0)] = starts[0] + starts[1] + starts[2];
}
