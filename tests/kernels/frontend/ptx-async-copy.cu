// cp.async through a 32-bit shared address, under a predicate.
// args: --blockDim=32 --gridDim=1
// expect: verified
__global__ void stage(const int4 *in, int *out, int n)
{
    __shared__ int4 tile[32];
    unsigned lane, word;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    unsigned base = __cvta_generic_to_shared(tile);
    asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 32; @p cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(base + 16 * lane), "l"(in + lane), "r"(lane));
    asm volatile("cp.async.commit_group;");
    asm volatile("cp.async.wait_group %0;" ::"n"(0));
    asm volatile("bar.sync 0;");
    asm volatile("ld.shared.u32 %0, [%1+4];" : "=r"(word) : "r"(base + 16 * (31 - lane)));
    out[lane] = word;
}
