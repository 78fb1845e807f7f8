// args: --local_size=8 --num_groups=1
// expect: verified
kernel void k(global int *out)
{
    local int s[8];
    const int t = get_local_id(0);
    s[t] = 0;
    const int a = s[t];
    const int b = s[t];
    if (a != b)
        out[0] = t;
}
