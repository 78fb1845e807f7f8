/* LLVM's intrinsics, less their `llvm.` prefix. Their integer arguments are taken as signed. */
#include "frontend/builtins.h"

#define UNARY(name) ROW(#name ".*", #name "(a)")
#define COORDINATE(name, function)                                                                              \
    ROW("nvvm.read.ptx.sreg." name ".x", function "(0)"), ROW("nvvm.read.ptx.sreg." name ".y", function "(1)"), \
        ROW("nvvm.read.ptx.sreg." name ".z", function "(2)")
#define SHUFFLE(mode) \
    ROW("nvvm.shfl.sync." #mode ".i32 nvvm.shfl.sync." #mode ".f32", "shuffle(a, b, ptx_lane_" #mode "(c, d) & 31)")
#define WITH_OVERFLOW(name, formula) {name ".with.overflow.*", formula, nullptr, with_overflow}

static Values with_overflow(const Call *call)
{
    Formula formula = call_formula(call, 0);
    Values result = values_new(call->lowering, 2);
    result.items[1] = formula_evaluate(&formula, call->row->formula).id;
    result.items[0] = formula.variables['r' - 'a'].id;
    return result;
}

static Values fraction_and_exponent(const Call *call)
{
    Formula formula = call_formula(call, 0);
    Values result = values_new(call->lowering, 2);
    result.items[1] = formula_evaluate(&formula, "e := s32(exponent(a))").id;
    result.items[0] = formula_evaluate(&formula, "scale(a, -e)").id;
    return result;
}

static Values builtin_assume(const Call *call)
{
    Call named = *call;
    named.name = "the condition of __builtin_assume";
    return call_lanewise(&named, "assume(a)");
}

const Builtin LLVM_BUILTINS[] = {
    {"memcpy.* memmove.*", .lower = lower_memory_copy},
    ROW("memset.*", "fill(a, b, unsigned(c))"),
    ROW("fmuladd.*", "a * b + c"),
    ROW("lifetime.* invariant.* experimental.noalias.* prefetch.* donothing sideeffect stacksave.* stackrestore.* "
        "nvvm.nanosleep var.annotation.* is.constant.*",
        "0"),
    ROW("expect.* launder.* strip.* ptr.annotation.* annotation.* canonicalize.* arithmetic.fence.* "
        "nvvm.texsurf.handle.internal.*",
        "a"),
    ROW("objectsize.*", "b ? 0 : -1"),
    ROW("trap debugtrap ubsantrap", "stop"),
    {"assume", .lower = builtin_assume},

    ROW("abs.*", "abs(a)"),
    ROW("smin.* minnum.* minimumnum.*", "min(a, b)"),
    ROW("smax.* maxnum.* maximumnum.*", "max(a, b)"),
    ROW("umin.*", "min(unsigned(a), unsigned(b))"),
    ROW("umax.*", "max(unsigned(a), unsigned(b))"),
    ROW("ctpop.*", "popcount(a)"),
    ROW("ctlz.*", "clz(a)"),
    ROW("cttz.*", "ctz(a)"),
    UNARY(bitreverse),
    ROW("bswap.i16", "funnel_left(a, a, 8)"),
    ROW("bswap.i32", "permute(a, a, 0x0123)"),
    ROW("bswap.i64", "pair(permute(u32(a), u32(0), 0x0123), permute(u32(a >> 32), u32(0), 0x0123))"),
    ROW("fshl.*", "funnel_left(a, b, c)"),
    ROW("fshr.*", "funnel_right(a, b, c)"),
    ROW("sadd.sat.*", "add_sat(a, b)"),
    ROW("ssub.sat.*", "sub_sat(a, b)"),
    ROW("uadd.sat.*", "add_sat(unsigned(a), unsigned(b))"),
    ROW("usub.sat.*", "sub_sat(unsigned(a), unsigned(b))"),
    WITH_OVERFLOW("sadd", "r := a + b; ((r ^ a) & (r ^ b)) < 0"),
    WITH_OVERFLOW("ssub", "r := a - b; ((a ^ b) & (r ^ a)) < 0"),
    WITH_OVERFLOW("smul", "r := a * b; mulhi(a, b) != r >> bits(a) - 1"),
    WITH_OVERFLOW("uadd", "r := a + b; unsigned(r) < unsigned(a)"),
    WITH_OVERFLOW("usub", "r := a - b; unsigned(a) < unsigned(b)"),
    WITH_OVERFLOW("umul", "r := a * b; mulhi(unsigned(a), unsigned(b)) != 0"),

    // clang-format off
    UNARY(fabs), UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(round), UNARY(sqrt), UNARY(exp), UNARY(exp2),
    UNARY(exp10), UNARY(log), UNARY(log2), UNARY(log10), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos),
    UNARY(atan), UNARY(sinh), UNARY(cosh), UNARY(tanh),
    // clang-format on
    ROW("rint.* nearbyint.* roundeven.* lrint.* llrint.*", "rint(a)"),
    ROW("lround.* llround.*", "round(a)"),
    ROW("pow.* powi.*", "pow(a, b)"),
    ROW("atan2.*", "atan2(a, b)"),
    ROW("copysign.*", "copysign(a, b)"),
    ROW("fma.*", "fma(a, b, c)"),
    ROW("ldexp.*", "scale(a, b)"),
    {"frexp.f32.* frexp.f64.*", .lower = fraction_and_exponent},
    ROW("convert.to.fp16.*", "signed(f16(a))"),
    ROW("convert.from.fp16.*", "as_f16(a)"),
    /* The test's bits: 0 and 1 are NaNs; then infinite, normal, subnormal and zero, negative; then those in reverse. */
    ROW("is.fpclass.*", "k := is_infinite(a) ? 3 : is_normal(a) ? 2 : a != 0 ? 1 : 0; "
                        "(b >> (is_nan(a) ? 1 : signed(a) < 0 ? 5 - k : 6 + k) & 1) != 0"),

    COORDINATE("tid", "local_id"),
    COORDINATE("ctaid", "group_id"),
    COORDINATE("ntid", "local_size"),
    COORDINATE("nctaid", "num_groups"),
    ROW("nvvm.read.ptx.sreg.warpsize", "32"),
    ROW("nvvm.read.ptx.sreg.laneid", "lane"),
    ROW("nvvm.read.ptx.sreg.clock* nvvm.read.ptx.sreg.globaltimer* nvvm.read.ptx.sreg.smid", "any"),
    ROW("nvvm.barrier.cta.sync.aligned.all nvvm.barrier.cta.sync.all", "barrier(GROUP, EVERYTHING)"),
    ROW("nvvm.barrier.cta.sync.aligned.count nvvm.barrier.cta.sync.count", "named_barrier(a, b, 0)"),
    ROW("nvvm.barrier.cta.red.popc.aligned.all", "barrier(GROUP, EVERYTHING); collect(GROUP, REDUCE, ADD, s32(b))"),
    ROW("nvvm.barrier.cta.red.and.aligned.all", "barrier(GROUP, EVERYTHING); collect(GROUP, REDUCE, AND, s32(b)) != 0"),
    ROW("nvvm.barrier.cta.red.or.aligned.all", "barrier(GROUP, EVERYTHING); collect(GROUP, REDUCE, OR, s32(b)) != 0"),
    ROW("nvvm.bar.warp.sync", "warp_sync(a)"),
    ROW("nvvm.membar.cta", "fence(ACQ_REL, GROUP, EVERYTHING)"),
    ROW("nvvm.membar.gl nvvm.membar.sys", "fence(ACQ_REL, DEVICE, EVERYTHING)"),
    SHUFFLE(idx),
    SHUFFLE(up),
    SHUFFLE(down),
    SHUFFLE(bfly),
    ROW("nvvm.vote.ballot.sync", "ballot(a, b)"),
    ROW("nvvm.vote.all.sync", "ballot(a, !b) == 0"),
    ROW("nvvm.vote.any.sync", "ballot(a, b) != 0"),
    ROW("nvvm.vote.uni.sync", "ballot(a, b) == 0 | ballot(a, !b) == 0"),
    ROW("nvvm.activemask", "active_mask"),
    ROW("nvvm.match.any.sync.*", "match(a, b)"),
    ROW("nvvm.redux.sync.add", "warp_reduce(ADD, b, a)"),
    ROW("nvvm.redux.sync.min", "warp_reduce(SMIN, b, a)"),
    ROW("nvvm.redux.sync.max", "warp_reduce(SMAX, b, a)"),
    ROW("nvvm.redux.sync.umin", "warp_reduce(UMIN, b, a)"),
    ROW("nvvm.redux.sync.umax", "warp_reduce(UMAX, b, a)"),
    ROW("nvvm.redux.sync.and", "warp_reduce(AND, b, a)"),
    ROW("nvvm.redux.sync.or", "warp_reduce(OR, b, a)"),
    ROW("nvvm.redux.sync.xor", "warp_reduce(XOR, b, a)"),
    ROW("nvvm.prmt", "permute(a, b, c)"),
    ROW("nvvm.exit", "exit"),
    {},
};
