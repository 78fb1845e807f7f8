// args: --local_size=128 --num_groups=1 --disable=exhaustive,z3
// expect: defect
kernel void k(global int *keys)
{
    const uint t = get_local_id(0);
    for (uint size = 2; size <= 128; size *= 2) {
        for (uint gap = size / 2; gap > 0; gap /= 2) {
            const uint other = t ^ gap;
            if (other > t && (keys[t] > keys[other]) == !(t & size)) { // finding: race
                const int kept = keys[t];
                keys[t] = keys[other];
                keys[other] = kept;
            }
        }
    }
}
