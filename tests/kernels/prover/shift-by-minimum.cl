// args: --disable=z3
// expect: verified
// No bit is left after both shifts, whichever count is the smaller.
__kernel void k(__local int *t)
{
    unsigned at = get_local_id(0);
    t[at + (at >> min(at + 4, 24u) >> 8)] = at;
}
