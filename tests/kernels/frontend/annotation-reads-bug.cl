// A read inside an annotation is no access, and an access-set hint is noted but never trusted.
// args: --local_size=8 --num_groups=1
// expect: defect
// output: were not checked
kernel void hints(global int *a, int n)
{
    int t = get_local_id(0);
    __assume(n > 0 || a[t + 1] != 5);
    for (int i = 0; __invariant(__write_implies(a, __write_offset_bytes(a) == 4 * t)), __invariant(i >= 0), i < 4; i++)
        a[t + i] = t; // finding: race
}
