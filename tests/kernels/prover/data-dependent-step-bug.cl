// args: --local_size=32 --num_groups=1
// expect: defect
// However far each step goes, a thread keeps to its own column.
kernel void k(global int *a, global const uchar *skip)
{
    for (int i = get_local_id(0); i < 4096;) {
        a[i] = get_local_id(0); // finding: race
        i += skip[i] ? 33 : 32;
    }
}
