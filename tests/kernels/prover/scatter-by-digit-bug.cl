// args: --local_size=64 --num_groups=2
// expect: defect
// No `shift` helps: the slots come from `starts`, and some contents make two of them equal.
kernel void k(global const uint *keys, global const uint *starts, global uint *out, int shift)
{
    uint key = keys[get_global_id(0)];
    out[starts[(key >> shift) & 15] + get_local_id(0)] = key;
}
