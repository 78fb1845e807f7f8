// A cycle with two entries.
// args: --local_size=4 --num_groups=1
// expect: defect
kernel void two_entries(global int *out)
{
    int t = get_local_id(0), i = 0;
    if (t & 1)
        goto middle;
    while (i < 4) {
        i++;
    middle:
        out[4 * t + i] = t; // finding: race
    }
}
