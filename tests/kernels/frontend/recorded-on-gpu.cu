// The integer intrinsics, warp operations and PTX arithmetic give what an H100 gives. Each number is a checksum of one
// expression over 2,048 inputs. To record them again: nvcc -arch=sm_90 -DRECORD recorded-on-gpu.cu && ./a.out
// args: --blockDim=32 --gridDim=1 -DRECORD
// expect: verified
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <stdio.h>

namespace cg = cooperative_groups;

#ifdef RECORD
#define SETTLE(sum, recorded) if (threadIdx.x == 0) printf("%d 0x%08x\n", __LINE__, sum)
#else
#define SETTLE(sum, recorded) __assert(sum == recorded)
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
    CHECK(0, __mul24(a, b))
    CHECK(0, __umul24(a, b))
    CHECK(0, __mulhi(a, b))
    CHECK(0, __umulhi(a, b))
    CHECK(0, __mul64hi(x, y))
    CHECK(0, __umul64hi(x, y))
    CHECK(0, __sad(a, b, c))
    CHECK(0, __usad(a, b, c))
    CHECK(0, __hadd((int)a, (int)b))
    CHECK(0, __rhadd(a, b))
    CHECK(0, __uhadd(a, b))
    CHECK(0, __urhadd(a, b))
    CHECK(0, __clz(a))
    CHECK(0, __clzll(x))
    CHECK(0, __ffs(a))
    CHECK(0, __ffsll(x))
    CHECK(0, __popc(a) + __popcll(x))
    CHECK(0, __brev(a) + __brevll(x))
    CHECK(0, __byte_perm(a, b, c))
    CHECK(0, __funnelshift_l(a, b, c))
    CHECK(0, __funnelshift_r(a, b, c))
    CHECK(0, __funnelshift_lc(a, b, c))
    CHECK(0, __funnelshift_rc(a, b, c))
    CHECK(0, __dp4a(a, b, c))
    CHECK(0, __dp4a((int)a, (int)b, (int)c))
    CHECK(0, __dp2a_lo(a, b, c))
    CHECK(0, __dp2a_hi((int)a, (int)b, (int)c))
    CHECK(0, min((int)a, b))
    CHECK(0, max((int)a, (int)b))
    CHECK(0, ullmin(x, y))
    CHECK(0, llmax(x, y))
    CHECK(0, abs((int)(a | 1)))
    CHECK(0, __vadd4(a, b))
    CHECK(0, __vsub2(a, b))
    CHECK(0, __vaddss4(a, b))
    CHECK(0, __vsubss2(a, b))
    CHECK(0, __vaddus2(a, b))
    CHECK(0, __vsubus4(a, b))
    CHECK(0, __vmins4(a, b))
    CHECK(0, __vmaxu2(a, b))
    CHECK(0, __vhaddu4(a, b))
    CHECK(0, __vavgu2(a, b))
    CHECK(0, __vabsdiffs4(a, b))
    CHECK(0, __vabsdiffu2(a, b))
    CHECK(0, __vsads4(a, b))
    CHECK(0, __vsadu4(a, b))
    CHECK(0, __vabs4(a))
    CHECK(0, __vneg2(a))
    CHECK(0, __vcmpeq4(a, b))
    CHECK(0, __vcmplts2(a, b))
    CHECK(0, __vsetgeu4(a, b))
    CHECK(0, __float2int_rn(f))
    CHECK(0, __float2int_rd(f))
    CHECK(0, __float2uint_ru(f))
    CHECK(0, __float2ll_rz(f))
    CHECK(0, __float_as_uint(__uint2float_rn(a)))
    CHECK(0, __double2hiint(__hiloint2double(a, b)))
    CHECK(0, __shfl_sync(~0u, a, b))
    CHECK(0, __shfl_sync(~0u, a, b, 8))
    CHECK(0, __shfl_up_sync(~0u, a, b % 40))
    CHECK(0, __shfl_up_sync(~0u, x, 3, 8))
    CHECK(0, __shfl_down_sync(~0u, a, b % 40))
    CHECK(0, __shfl_down_sync(~0u, a, 3, 16))
    CHECK(0, __shfl_xor_sync(~0u, a, b % 40))
    CHECK(0, __shfl_xor_sync(~0u, a, b % 32, 4))
    CHECK(0, __ballot_sync(~0u, a & 1))
    CHECK(0, __all_sync(~0u, a) + 2 * __any_sync(~0u, a == 1))
    CHECK(0, __match_any_sync(~0u, a & 3))
    CHECK(0, __reduce_min_sync(~0u, (int)a) + __reduce_max_sync(~0u, a))
    CHECK(0, __reduce_add_sync(~0u, a))
    CHECK(0, cg::tiled_partition<8>(block).shfl(a, b))
    CHECK(0, cg::tiled_partition<4>(block).ballot(a & 1))
    CHECK(0, cg::reduce(cg::tiled_partition<16>(block), a, cg::plus<unsigned>()))
    CHECK(0, cg::exclusive_scan(cg::tiled_partition<8>(block), a))
    CHECK(0, __half_as_ushort(__hfma(__float2half(f / 1e9f), __int2half_rn(b % 99), __float2half(0.25f))))
    CHECK(0, __bfloat16_as_ushort(__float2bfloat16(f)))
    CHECK(0, PTX("add.sat.s32 %0, %1, %2;"))
    CHECK(0, PTX("mul.hi.s32 %0, %1, %2;"))
    CHECK(0, PTX("mad.lo.u32 %0, %1, %2, %3;"))
    CHECK(0, PTX("mul24.lo.s32 %0, %1, %2;"))
    CHECK(0, PTX("sad.s32 %0, %1, %2, %3;"))
    CHECK(0, PTX("shl.b32 %0, %1, %2;"))
    CHECK(0, PTX("shr.s32 %0, %1, %2;"))
    CHECK(0, PTX("shr.u32 %0, %1, %2;"))
    CHECK(0, PTX("shf.l.clamp.b32 %0, %1, %2, %3;"))
    CHECK(0, PTX("shf.r.wrap.b32 %0, %1, %2, %3;"))
    CHECK(0, PTX("bfind.s32 %0, %1;"))
    CHECK(0, PTX("bfind.u32 %0, %1;"))
    CHECK(0, PTX("bfe.u32 %0, %1, %2, %3;"))
    CHECK(0, PTX("bfe.s32 %0, %1, %2, %3;"))
    CHECK(0, PTX("bfi.b32 %0, %1, %2, %3, 7;"))
    CHECK(0, PTX("bmsk.clamp.b32 %0, %1, %2;"))
    CHECK(0, PTX("prmt.b32 %0, %1, %2, %3;"))
    CHECK(0, PTX("lop3.b32 %0, %1, %2, %3, 0x6a;"))
    CHECK(0, PTX("cnot.b32 %0, %1;"))
    CHECK(0, PTX("dp4a.s32.s32 %0, %1, %2, %3;"))
    CHECK(0, PTX("cvt.s32.s8 %0, %1;"))
    CHECK(0, PTX("{ .reg .b32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %2, %3; addc.u32 %0, t, 0; }"))
    CHECK(0, PTX("{ .reg .b32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %2, %3; subc.u32 %0, t, 0; }"))
    CHECK(0, PTX("{ .reg .b64 w; .reg .b32 l, h; mul.wide.s32 w, %1, %2; mov.b64 {l, h}, w; xor.b32 %0, l, h; }"))
    CHECK(0, PTX("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, l}; }"))
    CHECK(0, PTX("{ .reg .pred p, q; setp.lt.s32 p|q, %1, %2; selp.b32 %0, %3, 7, q; @!p add.u32 %0, %0, 1; }"))
    CHECK(0, PTX("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0x1800, -1; @p add.u32 %0, %0, 1; }"))
    CHECK(0, PTX("shfl.sync.down.b32 %0, %1, %2, 0x101f, -1;"))
    CHECK(0, PTX("shfl.sync.idx.b32 %0, %1, %2, 0x181f, -1;"))
    CHECK(0, PTX("shfl.sync.bfly.b32 %0, %1, %2, 15, -1;"))
    CHECK(0, PTX("{ .reg .pred p; setp.hi.u32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }"))
    CHECK(0, PTX("{ .reg .f32 f; cvt.rn.f32.s32 f, %1; mul.f32 f, f, 0f3E800000; cvt.rmi.s32.f32 %0, f; }"))
    CHECK(0, PTX("mov.u32 %0, %%lanemask_le;"))
    CHECK(0, PTX("mov.u32 %0, %%lanemask_gt;"))
}

#ifdef RECORD
int main()
{
    intrinsics<<<1, 32>>>();
    return cudaDeviceSynchronize();
}
#endif
