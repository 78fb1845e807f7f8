// args: --local_size=8 --num_groups=1
// expect: defect
kernel void k(global uint4 *v)
{
    v[0].w = get_local_id(0); // finding: race
}
