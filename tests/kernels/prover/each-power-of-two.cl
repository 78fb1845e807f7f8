// args: --local_size=256 --num_groups=*
// expect: verified
__kernel void sort(__global int *data, uint length)
{
    __requires((length & (length - 1)) == 0 & length <= 512);
    __local int keys[512];
    uint id = get_local_id(0);
    keys[id] = data[id];
    keys[id + 256] = data[id + 256];
    for (uint size = 2; size <= length; size <<= 1)
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint at = 2 * id - (id & (stride - 1));
            int low = keys[at];
            keys[at] = min(low, keys[at + stride]);
            keys[at + stride] = max(low, keys[at + stride]);
        }
    for (uint stride = length / 2; stride > 0; stride >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint at = 2 * id - (id & (stride - 1));
        keys[at] += keys[at + stride];
    }
}
