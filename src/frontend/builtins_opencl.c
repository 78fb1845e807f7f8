/* The built-ins of OpenCL C 1.2 to 3.0, which Clang declares. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/builtins.h"

static Operand evaluate_on(const Call *call, uint32_t lane, const char *text, Operand x, Operand y)
{
    Formula formula = call_formula(call, lane);
    formula.variables['x' - 'a'] = x;
    formula.variables['y' - 'a'] = y;
    return formula_evaluate(&formula, text);
}

/* Joins `term`, evaluated for each lane of the first argument, by `join`, which takes x and y. */
static Operand fold_lanes(const Call *call, const char *term, const char *join)
{
    Operand total = evaluate_on(call, 0, term, (Operand){}, (Operand){});
    for (uint32_t lane = 1; lane < call->arguments[0].count; lane++)
        total = evaluate_on(call, 0, join, total, evaluate_on(call, lane, term, (Operand){}, (Operand){}));
    return total;
}

static Values finish_lanes(const Call *call, const char *text, Operand x)
{
    Values result = values_new(call->lowering, call->result->leaves.count);
    for (uint32_t lane = 0; lane < result.count; lane++) {
        Formula formula = call_formula(call, lane);
        result.items[lane] = call_result(&formula, evaluate_on(call, lane, text, x, x), formula.result);
    }
    return result;
}

/* Bytes are multiplied as 32-bit numbers, and only the addition of a third argument saturates. */
static Values dot(const Call *call)
{
    bool is_float = type_is_float(call_formula(call, 0).result);
    Operand total = fold_lanes(call, is_float ? "a * b" : "s32(a) * s32(b)", "x + y");
    return finish_lanes(call, call->count > 2 ? "add_sat(like(x, c), c)" : "x", total);
}

static Values root_of_sum(const Call *call)
{
    return finish_lanes(call, "sqrt(x)", fold_lanes(call, call->row->formula, "x + y"));
}

static Values normalize(const Call *call)
{
    return finish_lanes(call, "x == 0 ? a : a / sqrt(x)", fold_lanes(call, "a * a", "x + y"));
}

static Values test_signs(const Call *call)
{
    return finish_lanes(call, "x", fold_lanes(call, "signed(a) < 0", call->row->formula));
}

static Values cross(const Call *call)
{
    Builder *builder = call->lowering->builder;
    const ValueId *a = call->arguments[0].items, *b = call->arguments[1].items;
    Values result = values_new(call->lowering, call->result->leaves.count);
    for (uint32_t i = 0; i < result.count; i++) {
        uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
        result.items[i] = i == 3 ? build_const(builder, build_type(builder, a[0]), 0)
                                 : build_binary(builder, OP_FSUB, build_binary(builder, OP_FMUL, a[j], b[k]),
                                                build_binary(builder, OP_FMUL, a[k], b[j]));
    }
    return result;
}

static Values select_lanes(const Call *call)
{
    return call_lanewise(call, call->result->leaves.count > 1 ? "signed(c) < 0 ? b : a" : "c ? b : a");
}

static Values bit_select(const Call *call)
{
    Values result = values_new(call->lowering, call->result->leaves.count);
    for (uint32_t lane = 0; lane < result.count; lane++) {
        Formula formula = call_formula(call, lane);
        result.items[lane] = build_extract(call->lowering->builder, formula_evaluate(&formula, call->row->formula).id,
                                           0, formula.result);
    }
    return result;
}

static Values shuffle_lanes(const Call *call)
{
    Builder *builder = call->lowering->builder;
    uint32_t each = call->arguments[0].count;
    Values source = values_new(call->lowering, each * (call->count - 1)), mask = call->arguments[call->count - 1];
    for (uint32_t i = 0; i < source.count; i++)
        source.items[i] = call->arguments[i / each].items[i % each];
    Values result = values_new(call->lowering, mask.count);
    for (uint32_t i = 0; i < mask.count; i++) {
        ValueId last = build_const(builder, build_type(builder, mask.items[i]), source.count - 1);
        result.items[i] = lower_pick(call->lowering, source, build_binary(builder, OP_AND, mask.items[i], last));
    }
    return result;
}

/* convert_TYPE, with `_sat` and a rounding mode or without. */
static Values convert(const Call *call)
{
    Arena *scratch = &call->lowering->scratch;
    Type from = call->declared[0].scalar, to = call->result->leaves.items[0].type;
    const char *mode = strstr(call->name, "_rt");
    char rounding = mode ? mode[3] : 0;
    const char *cast = call->name[strlen("convert_")] == 'u' ? "unsigned_result" : "result";
    if (type_is_float(to))
        return call_lanewise(
            call, !rounding || rounding == 'e' || (type_is_float(from) && from <= to) ? "a" : "opaque(a, a < 0)");
    if (type_is_float(from)) {
        const char *round = rounding == 'e' ? "rint" : rounding == 'p' ? "ceil" : rounding == 'n' ? "floor" : "";
        return call_lanewise(call, arena_printf(scratch, "%s(%s(a))", cast, round));
    }
    if (!strstr(call->name, "_sat"))
        return call_lanewise(call, "a");
    return call_lanewise(call, arena_printf(scratch,
                                            "r := %s(a); (a < 0) ? (s64(a) < s64(smallest(r)) ? smallest(r) : r) : "
                                            "u64(a) > u64(largest(r)) ? largest(r) : r",
                                            cast));
}

/* vloadN, vstoreN and their `half` forms, which convert, and whose `a` forms take three lanes from room for four. */
static Values vector_access(const Call *call)
{
    Lowering *lowering = call->lowering;
    bool stores = starts_with(call->name, "vstore"), half = strstr(call->name, "_half") != nullptr;
    uint32_t lanes = stores ? call->arguments[0].count : call->result->leaves.count;
    Type type =
        stores ? build_type(lowering->builder, call->arguments[0].items[0]) : call->result->leaves.items[0].type;
    Type stored = half ? TYPE_F16 : type;
    unsigned bytes = type_bits(stored) / 8, stride = lanes == 3 && strstr(call->name, "a_half") ? 4 : lanes;
    Layout layout = {};
    for (uint32_t i = 0; i < lanes; i++)
        VEC_PUSH(&lowering->scratch, layout.leaves,
                 (Leaf){stored, i * bytes, lanes > 1 ? lanes * bytes : 0, i * bytes, 0});
    Operand step = {.id = build_const(lowering->builder, TYPE_I64, (uint64_t)stride * bytes), .is_literal = true};
    ValueId address = evaluate_on(call, 0, stores ? "c + signed(b * x)" : "b + signed(a * x)", step, step).id;
    Values values = stores ? values_new(lowering, lanes) : lower_load(lowering, &layout, address, 0);
    bool directed = strstr(call->name, "_rt") && !strstr(call->name, "_rte");
    for (uint32_t i = 0; i < lanes; i++) {
        Formula formula = call_formula(call, i);
        formula.result = stores ? stored : type;
        formula.component = 0;
        Operand lane =
            stores ? formula_evaluate(&formula, directed ? "opaque(a)" : "a") : (Operand){.id = values.items[i]};
        values.items[i] = call_result(&formula, lane, formula.result);
    }
    if (stores)
        lower_store(lowering, &layout, address, values, 0);
    return values;
}

static Values group_copy(const Call *call)
{
    Declared element = call->declared[0];
    unsigned bytes = type_bits(element.scalar) / 8 * (element.lanes == 3 ? 4 : element.lanes);
    bool to_global = address_space(call->lowering->module, LLVMGetOperand(call->inst, 0)) == SPACE_GLOBAL;
    return call_lanewise(call, arena_printf(&call->lowering->scratch, "group_copy(%u, %d, a, b, %s)", bytes, to_global,
                                            call->row->formula));
}

static Values wait_for_events(const Call *call)
{
    enum { MAX_EVENTS = 64 };
    Lowering *lowering = call->lowering;
    unsigned bytes = lowering->kernel->pointer_bytes;
    uint64_t count;
    bool known = build_is_const(lowering->builder, call->arguments[0].items[0], &count) && count <= MAX_EVENTS;
    if (!known)
        call_lanewise(call, arena_printf(&lowering->scratch, "if(a > %d, unsupported)", MAX_EVENTS));
    for (unsigned i = 0; i < (known ? count : MAX_EVENTS); i++)
        call_lanewise(call, arena_printf(&lowering->scratch, "if(%u < a, group_wait(load_like(b + %u, u%u(0))))", i,
                                         i * bytes, 8 * bytes));
    return (Values){};
}

/* Sets x, y and z to the coordinates of an image access. Any fourth lane is padding. */
static Formula with_coordinates(const Call *call, uint32_t channel, Values coordinates)
{
    Formula formula = call_formula(call, channel);
    Builder *builder = call->lowering->builder;
    for (uint32_t i = 0; i < 3; i++)
        formula.variables['x' - 'a' + i].id = i < coordinates.count
                                                  ? coordinates.items[i]
                                                  : build_const(builder, build_type(builder, coordinates.items[0]), 0);
    return formula;
}

static Values read_image(const Call *call)
{
    LLVMTypeRef image = LLVMTypeOf(LLVMGetOperand(call->inst, 0));
    bool sampled = LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call->inst, 1))) == LLVMTargetExtTypeKind;
    const char *text = sampled ? "image_read(component, a, b, x, y, z)" : "image_read(component, a, 0, x, y, z)";
    if (call->count > 2U + sampled) /* a level of detail or a sample */
        text = "any";
    if (!image_is(image, IMAGE_READ_ONLY)) /* what was written has been rounded to a format that is not known */
        text = "opaque(a, load(texel(a, x * TEXEL + 4 * component, y, z)))";
    Values result = values_new(call->lowering, call->result->leaves.count);
    for (uint32_t channel = 0; channel < result.count; channel++) {
        Formula formula = with_coordinates(call, channel, call->arguments[1 + sampled]);
        result.items[channel] = formula_evaluate(&formula, text).id;
    }
    return result;
}

static Values write_image(const Call *call)
{
    if (call->count != 3)
        return lower_unsupported(call->lowering, nullptr, "a write to a level of a mipmapped image");
    for (uint32_t channel = 0; channel < call->arguments[2].count; channel++) {
        Formula formula = with_coordinates(call, channel, call->arguments[1]);
        formula_evaluate(&formula, "store(texel(a, x * TEXEL + 4 * component, y, z), c)");
    }
    return (Values){};
}

static Values image_dimensions(const Call *call)
{
    static const char *const names[] = {"get_image_width", "get_image_height", "get_image_depth"};
    Values result = values_new(call->lowering, call->result->leaves.count);
    for (uint32_t i = 0; i < result.count; i++) {
        Formula formula = call_formula(call, 0);
        formula.name = names[i % 3];
        result.items[i] = formula_evaluate(&formula, i < 3 ? call->row->formula : "s32(0)").id;
    }
    return result;
}

/* OpenCL 1.x says that its atomics are relaxed, and atomic for the device. */
#define PACKED_DOT(types, a, b) \
    ROW("dot_4x8packed_" types, "dot4(" a ", " b ", u32(0))"), \
    ROW("dot_acc_sat_4x8packed_" types, "add_sat(like(dot4(" a ", " b ", u32(0)), c), c)")
#define LEGACY_ATOMIC(name, op, operands) \
    {"atomic_" name " atom_" name, "atomic(" #op ", RELAXED, DEVICE, a, " operands ")", nullptr, nullptr}
#define C11_ORDER(order, scope) "c11_order(given(" #order ", 5)), opencl_scope(given(" #scope ", 2))"
#define C11_ATOMIC(name, op) \
    {"atomic_" name " atomic_" name "_explicit", "atomic(" #op ", " C11_ORDER(c, d) ", a, b)", nullptr, nullptr}
#define COLLECTIVE(prefix, scope, name, op)                                                               \
    {prefix "_reduce_" name, "collect(" #scope ", REDUCE, " #op ", a)", nullptr, nullptr},                \
        {prefix "_scan_inclusive_" name, "collect(" #scope ", INCLUSIVE, " #op ", a)", nullptr, nullptr}, \
    {                                                                                                     \
        prefix "_scan_exclusive_" name, "collect(" #scope ", EXCLUSIVE, " #op ", a)", nullptr, nullptr    \
    }
#define COLLECTIVES(prefix, scope)                                                                                  \
    COLLECTIVE(prefix, scope, "add", ADD), COLLECTIVE(prefix, scope, "min", MIN),                                   \
        COLLECTIVE(prefix, scope, "max", MAX), ROW(prefix "_all", "collect(" #scope ", REDUCE, AND, s32(a != 0))"), \
        ROW(prefix "_any", "collect(" #scope ", REDUCE, OR, s32(a != 0))")
#define SUB_GROUP_LANE "(u32(linear_id) % warp_size)"
#define FROM_LANE(lane) "collect(WARP, BROADCAST, 0, a, " lane ")"

const Builtin OPENCL_BUILTINS[] = {
    ROW("get_global_id", "group_id(a) * local_size(a) + local_id(a) + global_offset(a)"),
    ROW("get_local_id", "local_id(a)"),
    ROW("get_group_id", "group_id(a)"),
    ROW("get_local_size get_enqueued_local_size", "local_size(a)"),
    ROW("get_num_groups", "num_groups(a)"),
    ROW("get_global_size", "num_groups(a) * local_size(a)"),
    ROW("get_global_offset", "global_offset(a)"),
    ROW("get_work_dim", "work_dim"),
    ROW("get_local_linear_id", "linear_id"),
    ROW("get_global_linear_id", "implied_global_id(0) + implied_groups(0) * implied_size(0) * "
                                "(implied_global_id(1) + implied_groups(1) * implied_size(1) * implied_global_id(2))"),

    ROW("barrier work_group_barrier", "barrier(GROUP, opencl_spaces(a))"),
    ROW("sub_group_barrier", "barrier(WARP, opencl_spaces(a))"),
    ROW("mem_fence", "fence(ACQ_REL, GROUP, opencl_spaces(a))"),
    ROW("read_mem_fence", "fence(ACQUIRE, GROUP, opencl_spaces(a))"),
    ROW("write_mem_fence", "fence(RELEASE, GROUP, opencl_spaces(a))"),
    ROW("atomic_work_item_fence", "fence(c11_order(b), opencl_scope(c), opencl_spaces(a))"),

    ROW("abs", "abs(a)"),
    ROW("abs_diff", "absolute_difference(a, b)"),
    ROW("add_sat", "add_sat(a, b)"),
    ROW("sub_sat", "sub_sat(a, b)"),
    ROW("hadd", "(a >> 1) + (b >> 1) + (a & b & 1)"),
    ROW("rhadd", "(a >> 1) + (b >> 1) + ((a | b) & 1)"),
    ROW("min", "min(a, b)"),
    ROW("max", "max(a, b)"),
    ROW("clamp", "clamp(a, b, c)"),
    ROW("clz", "clz(a)"),
    ROW("ctz", "ctz(a)"),
    ROW("popcount", "popcount(a)"),
    ROW("bit_reverse", "bitreverse(a)"),
    ROW("mul_hi", "mulhi(a, b)"),
    ROW("mad_hi", "mulhi(a, b) + c"),
    ROW("mad_sat", "l := a * b + c; h := mulhi(a, b) + (unsigned(l) < unsigned(c)) - (c < 0); "
                   "h == (l < 0 ? like(-1, a) : 0) ? l : h < 0 ? smallest(a) : largest(a)"),
    /* Past 24 bits the result is the implementation's to define; this is what those without a 24-bit unit do. */
    ROW("mul24", "a * b"),
    ROW("mad24", "a * b + c"),
    ROW("rotate", "funnel_left(a, a, b)"),
    ROW("upsample", "unsigned_result(a) << bits(a) | unsigned_result(unsigned(b))"),

    ROW("mad", "a * b + c"),
    ROW("mix", "a + (b - a) * c"),
    ROW("step", "like(!(b < a), b)"),
    ROW("smoothstep", "t := saturate((c - a) / (b - a)); t * t * (3 - 2 * t)"),
    ROW("sign", "is_nan(a) ? 0 : a == 0 ? a : copysign(like(1, a), a)"),
    ROW("degrees", "a * 57.29577951308232"),
    ROW("radians", "a * 0.017453292519943295"),
    ROW("pown powr native_powr half_powr", "pow(a, b)"),
    ROW("rootn", "r := pow(fabs(a), 1 / like(b, a)); b & 1 ? copysign(r, a) : pow(a, 1 / like(b, a))"),
    ROW("maxmag", "fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b)"),
    ROW("minmag", "fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b)"),
    ROW("tanpi", "tan(f64(a) * pi)"),
    ROW("asinpi", "asin(a) / pi"),
    ROW("acospi", "acos(a) / pi"),
    ROW("atanpi", "atan(a) / pi"),
    ROW("atan2pi", "atan2(a, b) / pi"),
    ROW("nan", "result(1.0e999) - 1.0e999"),
    ROW("native_sin half_sin", "sin(a)"),
    ROW("native_cos half_cos", "cos(a)"),
    ROW("native_tan half_tan", "tan(a)"),
    ROW("native_exp half_exp", "exp(a)"),
    ROW("native_exp2 half_exp2", "exp2(a)"),
    ROW("native_exp10 half_exp10", "exp10(a)"),
    ROW("native_log half_log", "log(a)"),
    ROW("native_log2 half_log2", "log2(a)"),
    ROW("native_log10 half_log10", "log10(a)"),
    ROW("native_sqrt half_sqrt", "sqrt(a)"),
    ROW("native_rsqrt half_rsqrt", "1 / sqrt(a)"),
    ROW("native_recip half_recip", "1 / a"),
    ROW("native_divide half_divide", "a / b"),
    ROW("sincos", "store(b + bits(a) / 8 * component, cos(a)); sin(a)"),
    ROW("fract", "store(b + bits(a) / 8 * component, floor(a)); fmin(a - floor(a), nextafter(like(1, a), 0))"),
    ROW("lgamma_r", "store(b + 4 * component, s32(tgamma(a) < 0 ? -1 : 1)); lgamma(a)"),

    {"dot dot_acc_sat", .lower = dot},
    PACKED_DOT("uu_uint", "u32(a)", "u32(b)"),
    PACKED_DOT("ss_int", "s32(a)", "s32(b)"),
    PACKED_DOT("us_int", "u32(a)", "s32(b)"),
    PACKED_DOT("su_int", "s32(a)", "u32(b)"),
    {"length fast_length", "a * a", nullptr, root_of_sum},
    {"distance fast_distance", "d := a - b; d * d", nullptr, root_of_sum},
    {"normalize fast_normalize", .lower = normalize},
    {"cross", .lower = cross},

    ROW("isequal", "a == b"),
    ROW("isnotequal", "a != b"),
    ROW("isgreater", "a > b"),
    ROW("isgreaterequal", "a >= b"),
    ROW("isless", "a < b"),
    ROW("islessequal", "a <= b"),
    ROW("islessgreater", "a < b | a > b"),
    ROW("isnormal", "is_normal(a)"),
    ROW("isordered", "a == a & b == b"),
    ROW("isunordered", "is_nan(a) | is_nan(b)"),
    {"any", "x | y", nullptr, test_signs},
    {"all", "x & y", nullptr, test_signs},
    {"select", .lower = select_lanes},
    {"bitselect", "unsigned(a) & ~unsigned(c) | unsigned(b) & unsigned(c)", nullptr, bit_select},
    {"shuffle shuffle2", .lower = shuffle_lanes},
    {"convert_*", .lower = convert},
    {"vload* vstore*", .lower = vector_access},

    LEGACY_ATOMIC("add", ADD, "b"),
    LEGACY_ATOMIC("sub", SUB, "b"),
    LEGACY_ATOMIC("xchg", EXCHANGE, "b"),
    LEGACY_ATOMIC("inc", ADD, "1"),
    LEGACY_ATOMIC("dec", SUB, "1"),
    LEGACY_ATOMIC("cmpxchg", CAS, "b, c"),
    LEGACY_ATOMIC("min", MIN, "b"),
    LEGACY_ATOMIC("max", MAX, "b"),
    LEGACY_ATOMIC("and", AND, "b"),
    LEGACY_ATOMIC("or", OR, "b"),
    LEGACY_ATOMIC("xor", XOR, "b"),
    C11_ATOMIC("store", STORE),
    C11_ATOMIC("exchange", EXCHANGE),
    C11_ATOMIC("fetch_add", ADD),
    C11_ATOMIC("fetch_sub", SUB),
    C11_ATOMIC("fetch_and", AND),
    C11_ATOMIC("fetch_or", OR),
    C11_ATOMIC("fetch_xor", XOR),
    C11_ATOMIC("fetch_min", MIN),
    C11_ATOMIC("fetch_max", MAX),
    ROW("atomic_init", "store(a, b)"),
    ROW("atomic_load atomic_load_explicit", "atomic(LOAD, " C11_ORDER(b, c) ", a)"),
    ROW("atomic_compare_exchange_*", "x := load_like(b, c); o := atomic(CAS, " C11_ORDER(
                                         d, f) ", a, x, c); "
                                               "s := unsigned(o) == unsigned(x); if(!s, store(b, o)); s"),
    ROW("atomic_flag_test_and_set*", "atomic(EXCHANGE, " C11_ORDER(b, c) ", a, s32(1)) != 0"),
    ROW("atomic_flag_clear*", "atomic(STORE, " C11_ORDER(b, c) ", a, s32(0))"),

    {"async_work_group_copy", "c, 1, unsigned(d)", nullptr, group_copy},
    {"async_work_group_strided_copy", "c, d, unsigned(e)", nullptr, group_copy},
    {"wait_group_events", .lower = wait_for_events},
    ROW("prefetch", "0"),

    {"read_image*", .lower = read_image},
    {"write_image*", .lower = write_image},
    {"get_image_dim", "(opaque(a) & 0x3fffffff) + 1", nullptr, image_dimensions},
    ROW("get_image_width get_image_height get_image_depth get_image_array_size", "(opaque(a) & 0x3fffffff) + 1"),
    ROW("get_image_channel_* get_image_num_*", "opaque(a)"),
    ROW("__translate_sampler_initializer", "a"),

    COLLECTIVES("work_group", GROUP),
    ROW("work_group_broadcast",
        "collect(GROUP, BROADCAST, 0, a, b + implied_size(0) * (given(c, 0) + implied_size(1) * given(d, 0)))"),
    COLLECTIVES("sub_group", WARP),
    ROW("get_sub_group_local_id", SUB_GROUP_LANE),
    ROW("get_sub_group_id", "u32(linear_id) / warp_size"),
    ROW("get_max_sub_group_size", "warp_size"),
    ROW("get_sub_group_size", "min(warp_size, u32(group_threads) - u32(linear_id) / warp_size * warp_size)"),
    ROW("get_num_sub_groups get_enqueued_num_sub_groups", "(u32(group_threads) + warp_size - 1) / warp_size"),
    ROW("sub_group_broadcast sub_group_shuffle intel_sub_group_shuffle", FROM_LANE("b")),
    ROW("sub_group_shuffle_xor intel_sub_group_shuffle_xor", FROM_LANE(SUB_GROUP_LANE " ^ b")),
    ROW("sub_group_shuffle_up", "l := " SUB_GROUP_LANE "; v := " FROM_LANE("l >= b ? l - b : l") "; l >= b ? v : any"),
    ROW("sub_group_shuffle_down",
        "l := " SUB_GROUP_LANE "; k := b < warp_size - l; v := " FROM_LANE("k ? l + b : l") "; k ? v : any"),

    {"printf", .lower = lower_printf},
    {},
};
