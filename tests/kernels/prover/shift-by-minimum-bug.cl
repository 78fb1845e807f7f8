// args: --local_size=1024 --num_groups=1
// expect: defect
__kernel void k(__local int *t)
{
    unsigned at = get_local_id(0);
    t[at - (at >> min(at + 4, 1u) >> 8)] = at; // finding: race
}
