/* The built-ins of CUDA. A row with overloads is declared for the programs that name it. Those that start with `__gp_`
 * are what our headers are written in. */
#include "frontend/builtins.h"

#define DECLARED(names, overloads, formula) {names, formula, overloads, nullptr}
#define ATOMIC_IN(name, scope, overloads, op, operands) \
    DECLARED(name, overloads, "atomic(" #op ", RELAXED, " #scope ", a, " operands ")")
#define ATOMIC(name, overloads, op, operands)                            \
    ATOMIC_IN(name " " name "_system", DEVICE, overloads, op, operands), \
        ATOMIC_IN(name "_block", GROUP, overloads, op, operands)
#define SHUFFLE(name, lane, source)                                                                          \
    DECLARED(name "_sync", "ijlmxyfd=T:jT" lane "W", "shuffle(a, b, " source "(unsigned(c), unsigned(d)))"), \
        DECLARED(name, "ijlmxyfd=T:T" lane "W", "shuffle(UNMASKED, a, " source "(unsigned(b), unsigned(c)))")
#define ROUNDED(name, overloads, cast)                                                              \
    DECLARED(name "_rn", overloads, cast "(rint(a))"), DECLARED(name "_rz", overloads, cast "(a)"), \
        DECLARED(name "_ru", overloads, cast "(ceil(a))"), DECLARED(name "_rd", overloads, cast "(floor(a))")
/* The IR rounds only to nearest. */
#define NEAREST(name, overloads, formula) \
    DECLARED(name "_rn", overloads, formula), DECLARED(name "_rz " name "_ru " name "_rd", overloads, "opaque")
#define MIXED "i:ii j:jj j:ij j:ji l:ll m:mm m:lm m:ml x:xx y:yy y:xy y:yx f:ff d:dd d:fd d:df"
#define PACKED(name, formula)             \
    {name "2", formula, "j:jj", packed},  \
    {                                     \
        name "4", formula, "j:jj", packed \
    }
#define PACKED_UNARY(name, formula)      \
    {name "2", formula, "j:j", packed},  \
    {                                    \
        name "4", formula, "j:j", packed \
    }
#define PACKED_TEST(name, test) \
    PACKED("__vcmp" name, "like(" test " ? -1 : 0, a)"), PACKED("__vset" name, "like(" test ", a)")
#define PACKED_ORDER(name, test) \
    PACKED_TEST(name "s", "signed(a) " test " signed(b)"), PACKED_TEST(name "u", "a " test " b")

/* The SIMD intrinsics apply their formula to each half or byte, unsigned. The `sad` ones add the results up. */
static Values packed(const Call *call)
{
    Builder *builder = call->lowering->builder;
    const char *end = call->name;
    while (end[1])
        end++;
    unsigned count = *end - '0', width = 32 / count;
    ValueId result = build_const(builder, TYPE_I32, 0);
    for (unsigned i = 0; i < count; i++) {
        Formula formula = call_formula(call, 0);
        for (uint32_t j = 0; j < call->count; j++)
            formula.variables[j] =
                (Operand){.id = build_extract(builder, formula.variables[j].id, i * width, integer_type(width)),
                          .is_unsigned = true};
        ValueId part = build_resize(builder, formula_evaluate(&formula, call->row->formula).id, TYPE_I32, false);
        if (!starts_with(call->name, "__vsad"))
            part = build_binary(builder, OP_SHL, part, build_const(builder, TYPE_I32, (uint64_t)i * width));
        result = build_binary(builder, OP_ADD, result, part);
    }
    return values_one(call->lowering, result);
}

static Values lower_memory_set(const Call *call)
{
    call_lanewise(call, "fill(a, u8(b), unsigned(c)); a");
    return call->arguments[0];
}

const Builtin CUDA_BUILTINS[] = {
    DECLARED("__syncthreads", "v:", "barrier(GROUP, EVERYTHING)"),
    DECLARED("__syncthreads_count", "i:i", "barrier(GROUP, EVERYTHING); collect(GROUP, REDUCE, ADD, s32(a != 0))"),
    DECLARED("__syncthreads_and", "i:i", "barrier(GROUP, EVERYTHING); collect(GROUP, REDUCE, AND, s32(a != 0))"),
    DECLARED("__syncthreads_or", "i:i", "barrier(GROUP, EVERYTHING); collect(GROUP, REDUCE, OR, s32(a != 0))"),
    DECLARED("__syncwarp", "v: v:j", "warp_sync(given(a, 0xffffffff))"),
    DECLARED("__threadfence_block", "v:", "fence(ACQ_REL, GROUP, EVERYTHING)"),
    DECLARED("__threadfence __threadfence_system", "v:", "fence(ACQ_REL, DEVICE, EVERYTHING)"),

    DECLARED("min", MIXED, "min(a, b)"),
    DECLARED("max", MIXED, "max(a, b)"),
    DECLARED("umin", "j:jj", "min(unsigned(a), unsigned(b))"),
    DECLARED("umax", "j:jj", "max(unsigned(a), unsigned(b))"),
    DECLARED("llmin", "x:xx", "min(a, b)"),
    DECLARED("llmax", "x:xx", "max(a, b)"),
    DECLARED("ullmin", "y:yy", "min(unsigned(a), unsigned(b))"),
    DECLARED("ullmax", "y:yy", "max(unsigned(a), unsigned(b))"),
    DECLARED("abs", "ilxfd=T:T", "abs(a)"),
    DECLARED("labs", "l:l", "abs(a)"),
    DECLARED("llabs", "x:x", "abs(a)"),
    DECLARED("__mul24", "i:ii", "low24(a) * low24(b)"),
    DECLARED("__umul24", "j:jj", "low24(unsigned(a)) * low24(unsigned(b))"),
    DECLARED("__mulhi", "i:ii", "mulhi(a, b)"),
    DECLARED("__umulhi", "j:jj", "mulhi(unsigned(a), unsigned(b))"),
    DECLARED("__mul64hi", "x:xx", "mulhi(a, b)"),
    DECLARED("__umul64hi", "y:yy", "mulhi(unsigned(a), unsigned(b))"),
    DECLARED("__sad", "j:iij", "absolute_difference(a, b) + c"),
    DECLARED("__usad", "j:jjj", "absolute_difference(unsigned(a), unsigned(b)) + c"),
    DECLARED("__hadd", "i:ii", "(s64(a) + b) >> 1"),
    DECLARED("__rhadd", "i:ii", "(s64(a) + b + 1) >> 1"),
    DECLARED("__uhadd", "j:jj", "(u64(unsigned(a)) + unsigned(b)) >> 1"),
    DECLARED("__urhadd", "j:jj", "(u64(unsigned(a)) + unsigned(b) + 1) >> 1"),
    DECLARED("__clz", "i:i", "clz(a)"),
    DECLARED("__clzll", "i:x", "clz(a)"),
    DECLARED("__ffs", "i:i", "a == 0 ? 0 : ctz(a) + 1"),
    DECLARED("__ffsll", "i:x", "a == 0 ? 0 : ctz(a) + 1"),
    DECLARED("__popc", "i:j", "popcount(a)"),
    DECLARED("__popcll", "i:y", "popcount(a)"),
    DECLARED("__brev", "j:j", "bitreverse(a)"),
    DECLARED("__brevll", "y:y", "bitreverse(a)"),
    DECLARED("__byte_perm", "j:jjj", "permute(a, b, c & 0x7777)"),
    DECLARED("__funnelshift_l", "j:jjj", "funnel_left(b, a, c)"),
    DECLARED("__funnelshift_r", "j:jjj", "funnel_right(b, a, c)"),
    DECLARED("__funnelshift_lc", "j:jjj", "pair(b, a) << min(c, 32) >> 32"),
    DECLARED("__funnelshift_rc", "j:jjj", "pair(b, a) >> min(c, 32)"),
    DECLARED("__dp4a", "ij=T:TTT", "dot4(a, b, c)"),
    DECLARED("__dp2a_lo", "ij=T:TTT", "dot2(a, b, c, 0)"),
    DECLARED("__dp2a_hi", "ij=T:TTT", "dot2(a, b, c, 2)"),

    ATOMIC("atomicAdd", "ijyfd=T:PTT", ADD, "b"),
    ATOMIC("atomicSub", "ij=T:PTT", SUB, "b"),
    ATOMIC("atomicExch", "ijyf=T:PTT", EXCHANGE, "b"),
    ATOMIC("atomicMin", "ijxy=T:PTT", MIN, "b"),
    ATOMIC("atomicMax", "ijxy=T:PTT", MAX, "b"),
    ATOMIC("atomicInc", "j:Pjj", INC, "b"),
    ATOMIC("atomicDec", "j:Pjj", DEC, "b"),
    ATOMIC("atomicAnd", "ijxy=T:PTT", AND, "b"),
    ATOMIC("atomicOr", "ijxy=T:PTT", OR, "b"),
    ATOMIC("atomicXor", "ijxy=T:PTT", XOR, "b"),
    ATOMIC("atomicCAS", "ijyt=T:PTTT", CAS, "b, c"),

    SHUFFLE("__shfl", "i", "lane_index"),
    SHUFFLE("__shfl_up", "j", "lane_up"),
    SHUFFLE("__shfl_down", "j", "lane_down"),
    SHUFFLE("__shfl_xor", "i", "lane_xor"),
    DECLARED("__ballot_sync", "j:ji", "ballot(a, b)"),
    DECLARED("__all_sync", "i:ji", "ballot(a, !b) == 0"),
    DECLARED("__any_sync", "i:ji", "ballot(a, b) != 0"),
    DECLARED("__uni_sync", "i:ji", "ballot(a, b) == 0 | ballot(a, !b) == 0"),
    DECLARED("__ballot", "j:i", "ballot(UNMASKED, a)"),
    DECLARED("__all", "i:i", "ballot(UNMASKED, !a) == 0"),
    DECLARED("__any", "i:i", "ballot(UNMASKED, a) != 0"),
    DECLARED("__activemask", "j:", "active_mask"),
    DECLARED("__match_any_sync", "ijlmxyfd=j:jT", "match(a, unsigned(b))"),
    DECLARED("__match_all_sync", "ijlmxyfd=j:jTPi",
             "s := match(a, unsigned(b)) == ballot(a, 1); store(c, s32(s)); s ? a : 0"),
    DECLARED("__reduce_add_sync", "ij=T:jT", "warp_reduce(ADD, a, b)"),
    DECLARED("__reduce_min_sync", "ij=T:jT", "warp_reduce(MIN, a, b)"),
    DECLARED("__reduce_max_sync", "ij=T:jT", "warp_reduce(MAX, a, b)"),
    DECLARED("__reduce_and_sync", "j:jj", "warp_reduce(AND, a, b)"),
    DECLARED("__reduce_or_sync", "j:jj", "warp_reduce(OR, a, b)"),
    DECLARED("__reduce_xor_sync", "j:jj", "warp_reduce(XOR, a, b)"),

    DECLARED("__sinf", "f:f", "sin(a)"),
    DECLARED("__cosf", "f:f", "cos(a)"),
    DECLARED("__tanf", "f:f", "tan(a)"),
    DECLARED("__tanhf", "f:f", "tanh(a)"),
    DECLARED("__expf", "f:f", "exp(a)"),
    DECLARED("__exp10f", "f:f", "exp10(a)"),
    DECLARED("__logf", "f:f", "log(a)"),
    DECLARED("__log2f", "f:f", "log2(a)"),
    DECLARED("__log10f", "f:f", "log10(a)"),
    DECLARED("__powf", "f:ff", "pow(a, b)"),
    DECLARED("__fdividef fdividef", "f:ff", "a / b"),
    DECLARED("__saturatef", "f:f", "saturate(a)"),
    DECLARED("__frsqrt_rn", "f:f", "1 / sqrt(a)"),
    DECLARED("__sincosf sincosf", "v:fPfPf", "store(b, sin(a)); store(c, cos(a))"),
    DECLARED("sincos", "fd=v:TPTPT", "store(b, sin(a)); store(c, cos(a))"),
    DECLARED("sincospi sincospif", "fd=v:TPTPT",
             "store(b, like(sin(f64(a) * pi), a)); store(c, like(cos(f64(a) * pi), a))"),
    ROW("__powi __powif", "pow(a, b)"),
    ROW("__isnand", "is_nan(a)"),
    ROW("__isinfd", "is_infinite(a)"),
    ROW("__isfinited", "is_finite(a)"),
    ROW("__signbitd", "signed(a) < 0"),
    DECLARED("__isnanf", "i:f", "is_nan(a)"),
    DECLARED("__isinff", "i:f", "is_infinite(a)"),
    DECLARED("__finitef", "i:f", "is_finite(a)"),
    DECLARED("nanf", "f:PKc", "as_f32(0x7fffffff)"),
    DECLARED("nan", "d:PKc", "as_f64(0xfff8000000000000)"),
    NEAREST("__fadd", "f:ff", "a + b"),
    NEAREST("__fsub", "f:ff", "a - b"),
    NEAREST("__fmul", "f:ff", "a * b"),
    NEAREST("__fdiv", "f:ff", "a / b"),
    NEAREST("__fmaf", "f:fff", "fma(a, b, c)"),
    NEAREST("__fmaf_ieee", "f:fff", "fma(a, b, c)"),
    NEAREST("__frcp", "f:f", "1 / a"),
    NEAREST("__fsqrt", "f:f", "sqrt(a)"),
    NEAREST("__dadd", "d:dd", "a + b"),
    NEAREST("__dsub", "d:dd", "a - b"),
    NEAREST("__dmul", "d:dd", "a * b"),
    NEAREST("__ddiv", "d:dd", "a / b"),
    NEAREST("__fma", "d:ddd", "fma(a, b, c)"),
    NEAREST("__drcp", "d:d", "1 / a"),
    NEAREST("__dsqrt", "d:d", "sqrt(a)"),
    NEAREST("__double2float", "f:d", "a"),
    NEAREST("__int2float", "f:i", "a"),
    NEAREST("__uint2float", "f:j", "unsigned(a)"),
    NEAREST("__ll2float", "f:x", "a"),
    NEAREST("__ull2float", "f:y", "unsigned(a)"),
    NEAREST("__ll2double", "d:x", "a"),
    NEAREST("__ull2double", "d:y", "unsigned(a)"),
    DECLARED("__int2double_rn", "d:i", "a"),
    DECLARED("__uint2double_rn", "d:j", "unsigned(a)"),
    ROUNDED("__float2int", "i:f", "s32"),
    ROUNDED("__float2uint", "j:f", "u32"),
    ROUNDED("__float2ll", "x:f", "s64"),
    ROUNDED("__float2ull", "y:f", "u64"),
    ROUNDED("__double2int", "i:d", "s32"),
    ROUNDED("__double2uint", "j:d", "u32"),
    ROUNDED("__double2ll", "x:d", "s64"),
    ROUNDED("__double2ull", "y:d", "u64"),
    DECLARED("__float_as_int", "i:f", "signed(a)"),
    DECLARED("__float_as_uint", "j:f", "signed(a)"),
    DECLARED("__int_as_float", "f:i", "as_f32(a)"),
    DECLARED("__uint_as_float", "f:j", "as_f32(a)"),
    DECLARED("__double_as_longlong", "x:d", "signed(a)"),
    DECLARED("__longlong_as_double", "d:x", "as_f64(a)"),
    DECLARED("__double2hiint", "i:d", "signed(a) >> 32"),
    DECLARED("__double2loint", "i:d", "signed(a)"),
    DECLARED("__hiloint2double", "d:ii", "as_f64(pair(a, b))"),

    PACKED("__vadd", "a + b"),
    PACKED("__vsub", "a - b"),
    PACKED("__vaddss", "add_sat(signed(a), signed(b))"),
    PACKED("__vsubss", "sub_sat(signed(a), signed(b))"),
    PACKED("__vaddus", "add_sat(a, b)"),
    PACKED("__vsubus", "sub_sat(a, b)"),
    PACKED("__vmins", "min(signed(a), signed(b))"),
    PACKED("__vmaxs", "max(signed(a), signed(b))"),
    PACKED("__vminu", "min(a, b)"),
    PACKED("__vmaxu", "max(a, b)"),
    PACKED("__vhaddu", "(a >> 1) + (b >> 1) + (a & b & 1)"),
    PACKED("__vavgu", "(a >> 1) + (b >> 1) + ((a | b) & 1)"),
    PACKED("__vabsdiffs", "absolute_difference(signed(a), signed(b))"),
    PACKED("__vabsdiffu", "absolute_difference(a, b)"),
    PACKED("__vsads", "absolute_difference(signed(a), signed(b))"),
    PACKED("__vsadu", "absolute_difference(a, b)"),
    PACKED_UNARY("__vabs", "abs(signed(a))"),
    PACKED_UNARY("__vneg", "-a"),
    PACKED_TEST("eq", "a == b"),
    PACKED_TEST("ne", "a != b"),
    PACKED_ORDER("lt", "<"),
    PACKED_ORDER("le", "<="),
    PACKED_ORDER("gt", ">"),
    PACKED_ORDER("ge", ">="),

    DECLARED("clock", "l:", "any"),
    DECLARED("clock64", "x:", "any"),
    DECLARED("__nanosleep __prof_trigger", "v:j", "0"),
    DECLARED("cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion", "v:", "0"),
    DECLARED("__trap __brkpt", "v:", "stop"),
    DECLARED("__cvta_generic_to_shared __cvta_generic_to_global __cvta_generic_to_constant __cvta_generic_to_local",
             "m:PKv", "a"),
    DECLARED("__cvta_shared_to_generic __cvta_global_to_generic __cvta_constant_to_generic __cvta_local_to_generic",
             "Pv:m", "a"),
    DECLARED("__isGlobal __isShared __isConstant __isLocal __isGridConstant", "j:PKv", "any & 1"),
    DECLARED("__nvvm_get_smem_pointer", "j:Pv", "a"),
    ROW("__assertfail __assert_fail", "assert(0); stop"),
    {"memcpy", .lower = lower_memory_copy},
    {"memset", .lower = lower_memory_set},
    {"vprintf", .lower = lower_printf},

    ROW("__gp_assert", "assert(a)"),
    DECLARED("__gp_lane", "j:", "lane"),
    DECLARED("__gp_thread_rank", "j:", "linear_id"),
    DECLARED("__gp_block_threads", "j:", "group_threads"),
    DECLARED("__gp_block_rank", "y:",
             "u64(implied_group(0)) + u64(implied_groups(0)) * (implied_group(1) + u64(implied_groups(1)) * "
             "implied_group(2))"),
    DECLARED("__gp_grid_blocks", "y:", "u64(implied_groups(0)) * implied_groups(1) * implied_groups(2)"),
    DECLARED("__gp_grid_sync", "v:", "barrier(DEVICE, EVERYTHING)"),
    DECLARED("__gp_fence", "v:ii", "if(a, fence(c11_order(a), b, EVERYTHING))"),
    DECLARED("__gp_async_copy", "v:PvPKvmm", "async_copy(a, b, c, d)"),
    DECLARED("__gp_async_commit", "v:", "async_commit"),
    DECLARED("__gp_async_wait", "v:m", "async_wait(a)"),
    /* These are templates, which the headers declare. */
    ROW("__gp_atomic_load", "atomic(LOAD, c11_order(b), c, a)"),
    ROW("__gp_atomic", "atomic(e, c11_order(c), d, a, b)"),
    ROW("__gp_atomic_cas", "atomic(CAS, c11_order(d), e, a, b, c)"),
    ROW("__gp_same_bits", "unsigned(a) == unsigned(b)"),
    ROW("__gp_opaque", "opaque"),
    ROW("__gp_any", "any"),
    ROW("__gp_handle", "a"),
    ROW("__gp_fetch", "image_read(f, a, b, c, d, e)"),
    ROW("__gp_texel", "texel(pointer(a), b, c, d)"),
    {},
};

const Builtin TOOLKIT_BUILTINS[] = {
    ROW("_ZNK18cooperative_groups4__v110grid_group4syncEv", "barrier(DEVICE, EVERYTHING)"),
    ROW("_ZNK18cooperative_groups4__v110grid_group8is_validEv", "1"),
    {},
};
