// args: --no-benign-tolerance
// expect: verified
// output: size limit: 3 * get_local_size(0) <= 2^32
// The stride grows as the threads thin out, so a limit must not multiply the largest of each.
__kernel void k(__local int *t)
{
    unsigned id = get_local_id(0), stride = 1;
    for (unsigned d = get_local_size(0); d > 0; d >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < d) {
            unsigned from = 2 * stride * id + stride - 1, to = from + stride;
            t[to + (to >> 4)] += t[from + (from >> 4)];
        }
        stride *= 2;
    }
}
