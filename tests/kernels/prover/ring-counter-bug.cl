// args: --local_size=16 --num_groups=1 --disable=exhaustive
// expect: defect
kernel void k(int n)
{
    __requires(n >= 0 && n <= 100000);
    local int ring[20][16];
    for (int i = 0, at = 0; i < n; i++, at = (at + 1) % 21)
        ring[at][get_local_id(0)] = i; // finding: bounds
}
