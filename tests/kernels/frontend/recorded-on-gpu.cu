// The integer intrinsics, warp operations and PTX arithmetic give what an H100 gives. Each number is a checksum of one
// expression over 2,048 inputs. To record them again: nvcc -arch=sm_90 -DRECORD recorded-on-gpu.cu && ./a.out
// args: --blockDim=32 --gridDim=1
// expect: defect
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <stdio.h>

namespace cg = cooperative_groups;

#ifdef RECORD
#define SETTLE(sum, recorded) if (threadIdx.x == 0) printf("%d 0x%08x\n", __LINE__, sum)
#else
#define SETTLE(sum, recorded) all_match &= sum == recorded
#endif

// Edges, small numbers and noise, in equal parts.
__device__ unsigned input(unsigned seed)
{
    unsigned h = seed * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    h ^= h >> 13;
    return h % 3 == 0 ? (h >> 30 << 30) + (h >> 8) % 3 - 1 : h % 3 == 1 ? (h >> 8) % 40 : h;
}

#define PTX(text) [&] { unsigned r; asm volatile(text : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }()
#define CHECK(recorded, ...) {                                                              \
    unsigned sum = 0;                                                                       \
    for (unsigned i = threadIdx.x; i < 2048; i += 32) {                                     \
        unsigned a = input(3 * i), b = input(3 * i + 1), c = input(3 * i + 2);              \
        unsigned long long x = (unsigned long long)a << 32 | b, y = (unsigned long long)c << 32 | a; \
        float f = (int)a / 4.0f;                                                            \
        unsigned long long value = __VA_ARGS__;                                             \
        sum = sum * 31 + (unsigned)(value + (value >> 32) * 7) * (2 * i + 1);               \
    }                                                                                       \
    sum = __reduce_add_sync(~0u, sum);                                                      \
    SETTLE(sum, recorded);                                                                  \
}

__global__ void intrinsics()
{
    cg::thread_block block = cg::this_thread_block();
    bool all_match = true;
    CHECK(0xb83ab21c, __mul24(a, b))
    CHECK(0xc3a303c0, __umul24(a, b))
    CHECK(0xc2265b13, __mulhi(a, b))
    CHECK(0x465cdf36, __umulhi(a, b))
    CHECK(0x1f06dc90, __mul64hi(x, y))
    CHECK(0x3602bd06, __umul64hi(x, y))
    CHECK(0x89ab492a, __sad(a, b, c))
    CHECK(0xd335ac68, __usad(a, b, c))
    CHECK(0x55dfae6c, __hadd((int)a, (int)b))
    CHECK(0xa85cae15, __rhadd(a, b))
    CHECK(0xdb1beb86, __uhadd(a, b))
    CHECK(0xaf1c6aa2, __urhadd(a, b))
    CHECK(0x0de54e3d, __clz(a))
    CHECK(0x7b3450cb, __clzll(x))
    CHECK(0x48abc8f3, __ffs(a))
    CHECK(0xbc208940, __ffsll(x))
    CHECK(0x7359b947, __popc(a) + __popcll(x))
    CHECK(0xc1d575b6, __brev(a) + __brevll(x))
    CHECK(0xe1ddd625, __byte_perm(a, b, c))
    CHECK(0xba3cde15, __funnelshift_l(a, b, c))
    CHECK(0xf77103d2, __funnelshift_r(a, b, c))
    CHECK(0xb62a6855, __funnelshift_lc(a, b, c))
    CHECK(0x10c8d233, __funnelshift_rc(a, b, c))
    CHECK(0x69ecd953, __dp4a(a, b, c))
    CHECK(0x8d708d9b, __dp4a((int)a, (int)b, (int)c))
    CHECK(0xf55c3793, __dp2a_lo(a, b, c))
    CHECK(0x8be2443f, __dp2a_hi((int)a, (int)b, (int)c))
    CHECK(0xa9b14d1e, min((int)a, b))
    CHECK(0x97dc5991, max((int)a, (int)b))
    CHECK(0x6e3ac919, ullmin(x, y))
    CHECK(0x2dcaa129, llmax(x, y))
    CHECK(0x79ff7e98, abs((int)(a | 1)))
    CHECK(0x8394a928, __vadd4(a, b))
    CHECK(0x1773f4d6, __vsub2(a, b))
    CHECK(0x2dc885b8, __vaddss4(a, b))
    CHECK(0x7ad8e957, __vsubss2(a, b))
    CHECK(0x30f03b13, __vaddus2(a, b))
    CHECK(0xdff033a8, __vsubus4(a, b))
    CHECK(0xbe9c5f4e, __vmins4(a, b))
    CHECK(0xac8201bd, __vmaxu2(a, b))
    CHECK(0x3c7bca06, __vhaddu4(a, b))
    CHECK(0x0dc26aa2, __vavgu2(a, b))
    CHECK(0x34a0408c, __vabsdiffs4(a, b))
    CHECK(0xcecbad52, __vabsdiffu2(a, b))
    CHECK(0x41385d29, __vsads4(a, b))
    CHECK(0x423cf4af, __vsadu4(a, b))
    CHECK(0x890f9ea1, __vabs4(a))
    CHECK(0x470dda81, __vneg2(a))
    CHECK(0xd74eaa8a, __vcmpeq4(a, b))
    CHECK(0x484af2bb, __vcmplts2(a, b))
    CHECK(0x588c3d9b, __vsetgeu4(a, b))
    CHECK(0xe1490cb5, __float2int_rn(f))
    CHECK(0x8a27bb54, __float2int_rd(f))
    CHECK(0xacb2844c, __float2uint_ru(f))
    CHECK(0xba4a9165, __float2ll_rz(f))
    CHECK(0x4abc336b, __float_as_uint(__uint2float_rn(a)))
    CHECK(0x1ba4788f, __double2hiint(__hiloint2double(a, b)))
    CHECK(0x1fa52b5b, __shfl_sync(~0u, a, b))
    CHECK(0x040ce399, __shfl_sync(~0u, a, b, 8))
    CHECK(0xb5dbbba5, __shfl_up_sync(~0u, a, b % 40))
    CHECK(0xc1059add, __shfl_up_sync(~0u, x, 3, 8))
    CHECK(0x2fc87014, __shfl_down_sync(~0u, a, b % 40))
    CHECK(0x5e62b2ff, __shfl_down_sync(~0u, a, 3, 16))
    CHECK(0x355ca001, __shfl_xor_sync(~0u, a, b % 40))
    CHECK(0x91a52082, __shfl_xor_sync(~0u, a, b % 32, 4))
    CHECK(0x87e8f800, __ballot_sync(~0u, a & 1))
    CHECK(0x0c820400, __all_sync(~0u, a) + 2 * __any_sync(~0u, a == 1))
    CHECK(0x33339cc7, __match_any_sync(~0u, a & 3))
    CHECK(0x00054800, __reduce_min_sync(~0u, (int)a) + __reduce_max_sync(~0u, a))
    CHECK(0xde528400, __reduce_add_sync(~0u, a))
    CHECK(0x040ce399, cg::tiled_partition<8>(block).shfl(a, b))
    CHECK(0x68b5da60, cg::tiled_partition<4>(block).ballot(a & 1))
    CHECK(0x1a0b7100, cg::reduce(cg::tiled_partition<16>(block), a, cg::plus<unsigned>()))
    CHECK(0x5dfafa21, cg::exclusive_scan(cg::tiled_partition<8>(block), a))
    CHECK(0xa1d3a0f9, __half_as_ushort(__hfma(__float2half(f / 1e9f), __int2half_rn(b % 99), __float2half(0.25f))))
    CHECK(0xfeb88975, __bfloat16_as_ushort(__float2bfloat16(f)))
    CHECK(0xb8f8d3c2, PTX("add.sat.s32 %0, %1, %2;"))
    CHECK(0x2d8e1e32, PTX("mul.hi.s32 %0, %1, %2;"))
    CHECK(0x2502f43c, PTX("mad.lo.u32 %0, %1, %2, %3;"))
    CHECK(0x9aa303c0, PTX("mul24.lo.s32 %0, %1, %2;"))
    CHECK(0x89ab492a, PTX("sad.s32 %0, %1, %2, %3;"))
    CHECK(0xdf2adfc7, PTX("shl.b32 %0, %1, %2;"))
    CHECK(0x56d24665, PTX("shr.s32 %0, %1, %2;"))
    CHECK(0x3925b171, PTX("shr.u32 %0, %1, %2;"))
    CHECK(0xb62a6855, PTX("shf.l.clamp.b32 %0, %1, %2, %3;"))
    CHECK(0xf77103d2, PTX("shf.r.wrap.b32 %0, %1, %2, %3;"))
    CHECK(0x598fb5c3, PTX("bfind.s32 %0, %1;"))
    CHECK(0x1429b1c3, PTX("bfind.u32 %0, %1;"))
    CHECK(0x9a206e33, PTX("bfe.u32 %0, %1, %2, %3;"))
    CHECK(0x992300a7, PTX("bfe.s32 %0, %1, %2, %3;"))
    CHECK(0x4453c698, PTX("bfi.b32 %0, %1, %2, %3, 7;"))
    CHECK(0x544d06cb, PTX("bmsk.clamp.b32 %0, %1, %2;"))
    CHECK(0xc0da92a0, PTX("prmt.b32 %0, %1, %2, %3;"))
    CHECK(0x95529242, PTX("lop3.b32 %0, %1, %2, %3, 0x6a;"))
    CHECK(0x6638c7d9, PTX("cnot.b32 %0, %1;"))
    CHECK(0xbd603653, PTX("dp4a.s32.s32 %0, %1, %2, %3;"))
    CHECK(0xa8e4b27f, PTX("cvt.s32.s8 %0, %1;"))
    CHECK(0x325ce38f, PTX("{ .reg .b32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %2, %3; addc.u32 %0, t, 0; }"))
    CHECK(0x25d082dc, PTX("{ .reg .b32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %2, %3; subc.u32 %0, t, 0; }"))
    CHECK(0x6721addc, PTX("{ .reg .b64 w; .reg .b32 l, h; mul.wide.s32 w, %1, %2; mov.b64 {l, h}, w; xor.b32 %0, l, h; }"))
    CHECK(0x09d429f7, PTX("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, l}; }"))
    CHECK(0xf4f0132c, PTX("{ .reg .pred p, q; setp.lt.s32 p|q, %1, %2; selp.b32 %0, %3, 7, q; @!p add.u32 %0, %0, 1; }"))
    CHECK(0xb216222f, PTX("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0x1800, -1; @p add.u32 %0, %0, 1; }"))
    CHECK(0x8265b494, PTX("shfl.sync.down.b32 %0, %1, %2, 0x101f, -1;"))
    CHECK(0x040ce399, PTX("shfl.sync.idx.b32 %0, %1, %2, 0x181f, -1;"))
    CHECK(0x199579d5, PTX("shfl.sync.bfly.b32 %0, %1, %2, 15, -1;"))
    CHECK(0x53c20c00, PTX("{ .reg .pred p; setp.hi.u32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }"))
    CHECK(0x52846844, PTX("{ .reg .f32 f; cvt.rn.f32.s32 f, %1; mul.f32 f, f, 0f3E800000; cvt.rmi.s32.f32 %0, f; }"))
    CHECK(0x42020800, PTX("mov.u32 %0, %%lanemask_le;"))
    CHECK(0xddecf800, PTX("mov.u32 %0, %%lanemask_gt;"))
#ifndef RECORD
    // This fails, and the emulator confirms it, only if every checksum is right.
    __assert(!all_match); // finding: assertion
#endif
}

#ifdef RECORD
int main()
{
    intrinsics<<<1, 32>>>();
    return cudaDeviceSynchronize();
}
#endif
