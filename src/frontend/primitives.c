/* The names that formulas use: constants, conversions, the IR's operations, and definitions in terms of those. */
#include <assert.h>
#include <string.h>

#include "frontend/formula.h"

/* Formulas say MIN and MAX, and the operand's signedness picks the operation. */
enum { GENERIC_MIN = 100, GENERIC_MAX, NO_MASK = -2 };

static const struct {
    const char *name;
    int value;
} CONSTANTS[] = {
#define X(name) {#name, ATOMIC_##name},
    IR_ATOMIC_OPS(X)
#undef X
        {"MIN", GENERIC_MIN},
    {"MAX", GENERIC_MAX},
    {"UNMASKED", NO_MASK},
    {"RELAXED", ORDER_RELAXED},
    {"ACQUIRE", ORDER_ACQUIRE},
    {"RELEASE", ORDER_RELEASE},
    {"ACQ_REL", ORDER_ACQ_REL},
    {"THREAD", SCOPE_THREAD},
    {"WARP", SCOPE_WARP},
    {"GROUP", SCOPE_GROUP},
    {"DEVICE", SCOPE_DEVICE},
    {"EVERYTHING", ALL_SPACES},
    {"REDUCE", COLLECT_REDUCE},
    {"INCLUSIVE", COLLECT_INCLUSIVE},
    {"EXCLUSIVE", COLLECT_EXCLUSIVE},
    {"BROADCAST", COLLECT_BROADCAST},
    {"TEXEL", IMAGE_TEXEL_BYTES},
    {"ROW_BITS", __builtin_ctzll(IMAGE_ROW_BYTES)},
    {"SLICE_BITS", __builtin_ctzll(IMAGE_SLICE_BYTES)},
};

static const struct {
    const char *name;
    uint32_t operands;
} MATH_FUNCTIONS[] = {
#define X(name, operands) {#name, operands},
    IR_MATH_FUNCTIONS(X)
#undef X
};

static const struct {
    const char *name, *formula;
} DEFINITIONS[] = {
    {"integer_abs", "a < 0 ? -a : a"},
    {"clamp", "min(max(a, b), c)"},
    {"largest", "x := like(-1, a); is_signed(a) ? like(unsigned(x) >> 1, a) : x"},
    {"smallest", "~largest(a)"},
    {"add_sat",
     "s := a + b; (is_signed(a) ? signed((s ^ a) & (s ^ b)) < 0 : s < a) ? (a < 0 ? smallest(a) : largest(a)) : s"},
    {"sub_sat",
     "s := a - b; (is_signed(a) ? signed((a ^ b) & (s ^ a)) < 0 : a < b) ? (a < b ? smallest(a) : largest(a)) : s"},
    {"absolute_difference", "unsigned(a > b ? a - b : b - a)"},
    {"low24", "is_signed(a) ? a << 8 >> 8 : a & 0xffffff"},
    {"funnel_left",
     "s := c & bits(a) - 1; s == 0 ? unsigned(a) : unsigned(a) << s | unsigned(b) >> (-s & bits(a) - 1)"},
    {"funnel_right",
     "s := c & bits(a) - 1; s == 0 ? unsigned(b) : unsigned(b) >> s | unsigned(a) << (-s & bits(a) - 1)"},
    {"pair", "u64(unsigned(a)) << 32 | u64(unsigned(b))"},
    {"byte_of", "like(u8(a >> 8 * b), a) << bits(a) - 8 >> bits(a) - 8"},
    {"half_of", "like(u16(a >> 16 * b), a) << bits(a) - 16 >> bits(a) - 16"},
    {"permuted_byte", "x := u32(u8(a >> 8 * (b & 7))); b & 8 ? (x & 0x80 ? u32(0xff) : 0) : x"},
    {"permute",
     "p := pair(b, a); permuted_byte(p, c) | permuted_byte(p, c >> 4) << 8 | permuted_byte(p, c >> 8) << 16 | "
     "permuted_byte(p, c >> 12) << 24"},
    {"dot4", "c + byte_of(a, 0) * byte_of(b, 0) + byte_of(a, 1) * byte_of(b, 1) + byte_of(a, 2) * byte_of(b, 2) + "
             "byte_of(a, 3) * byte_of(b, 3)"},
    {"dot2", "c + half_of(a, 0) * byte_of(b, d) + half_of(a, 1) * byte_of(b, d + 1)"},
    {"infinity", "like(1.0e999, a)"},
    {"is_nan", "a != a"},
    {"is_infinite", "fabs(a) == infinity(a)"},
    {"is_finite", "fabs(a) < infinity(a)"},
    {"is_normal",
     "is_finite(a) & f64(fabs(a)) >= (bits(a) == 16 ? 6.103515625e-5 : bits(a) == 32 ? 1.1754943508222875e-38 : "
     "2.2250738585072014e-308)"},
    {"saturate", "fmin(fmax(a, 0), 1)"},
    {"scale", "like(f64(a) * exp2(f64(b / 2)) * exp2(f64(b - b / 2)), a)"},
    {"exponent", "a == 0 | !is_finite(a) ? 0 : s32(logb(a)) + 1"},
    {"pi", "3.141592653589793"},
    {"linear_id", "implied_id(0) + implied_size(0) * (implied_id(1) + implied_size(1) * implied_id(2))"},
    {"implied_global_id", "implied_group(a) * implied_size(a) + implied_id(a)"},
    {"group_threads", "implied_size(0) * implied_size(1) * implied_size(2)"},
    {"lane", "u32(linear_id) & 31"},
    /* The lane that each kind of shuffle reads, for the operand a and the width b. */
    {"lane_index", "lane & -b | a & b - 1"},
    {"lane_up", "(lane & b - 1) >= (a & 31) ? lane - (a & 31) : lane"},
    {"lane_down", "(lane & b - 1) + (a & 31) < b ? lane + (a & 31) : lane"},
    {"lane_xor", "(lane ^ a & 31) <= (lane | b - 1) ? lane ^ a & 31 : lane"},
    /* The same for PTX, where b packs a segment mask and a limit. 32 is added if the lane is in range. */
    {"ptx_limit", "lane & a >> 8 | a & 31 & ~(a >> 8)"},
    {"ptx_lane_idx", "j := lane & b >> 8 | a & 31 & ~(b >> 8); j <= ptx_limit(b) ? j + 32 : lane"},
    {"ptx_lane_up", "j := signed(lane - (a & 31)); j >= signed(ptx_limit(b)) ? j + 32 : lane"},
    {"ptx_lane_down", "j := lane + (a & 31); j <= ptx_limit(b) ? j + 32 : lane"},
    {"ptx_lane_bfly", "j := lane ^ a & 31; j <= ptx_limit(b) ? j + 32 : lane"},
    {"c11_order", "a == 0 ? RELAXED : a <= 2 ? ACQUIRE : a == 3 ? RELEASE : ACQ_REL"},
    {"opencl_scope", "a == 0 ? THREAD : a == 1 ? GROUP : a == 4 ? WARP : DEVICE"},
    {"opencl_spaces", "(a & 7) << 1"},
    {"texel", "a + (s64(b) + (s64(c) << ROW_BITS) + (s64(d) << SLICE_BITS))"},
};

typedef struct Primitive Primitive;

typedef struct {
    Formula *formula;
    Builder *builder;
    const Primitive *primitive;
    Operand *arguments;
    uint32_t count;
} Use;

struct Primitive {
    const char *name;
    Operand (*apply)(const Use *use);
    int first, second; /* what they mean is up to `apply` */
    const char *operands;
};

static Type type_at(const Use *use, uint32_t index)
{
    return build_type(use->builder, use->arguments[index].id);
}

static Operand cast(const Use *use)
{
    return formula_convert(use->formula, use->arguments[0], use->primitive->first, use->primitive->second);
}

static Operand cast_like(const Use *use)
{
    return formula_convert(use->formula, use->arguments[0], type_at(use, 1), use->arguments[1].is_unsigned);
}

static Operand cast_to_result(const Use *use)
{
    return formula_convert(use->formula, use->arguments[0], use->formula->result, use->primitive->second);
}

/* Keeps the bits. The type is `first`, or else an integer of the same width. */
static Operand reinterpret(const Use *use)
{
    Type type = use->primitive->first ? (Type)use->primitive->first : integer_type(type_bits(type_at(use, 0)));
    return (Operand){.id = build_extract(use->builder, use->arguments[0].id, 0, type),
                     .is_unsigned = use->primitive->second};
}

static Operand width(const Use *use)
{
    return formula_literal(use->builder, type_bits(type_at(use, 0)));
}

static Operand signedness(const Use *use)
{
    return (Operand){.id = build_const(use->builder, TYPE_I1, !use->arguments[0].is_unsigned)};
}

static Operand given(const Use *use)
{
    return use->arguments[use->arguments[0].id ? 0 : 1];
}

static Operand component(const Use *use)
{
    return formula_literal(use->builder, use->formula->component);
}

static Operand math(Formula *formula, MathFunction function, Operand *arguments, uint32_t count)
{
    Builder *builder = formula->lowering->builder;
    Inst inst = {.op = OP_MATH, .sub = function, .type = build_type(builder, arguments[0].id)};
    for (uint32_t i = 0; i < count; i++)
        inst.args[i] = formula_convert(formula, arguments[i], inst.type, false).id;
    return (Operand){.id = build_inst(builder, inst)};
}

/* `first` is the operation on signed integers, and `second` on unsigned ones. */
static Operand arithmetic(const Use *use)
{
    Operand *operands = use->arguments;
    if (use->count == 2)
        formula_unify(use->formula, &operands[0], &operands[1]);
    if (type_is_float(type_at(use, 0)))
        return math(use->formula, use->primitive->first == OP_SMIN ? MATH_fmin : MATH_fmax, operands, 2);
    Op op = operands[0].is_unsigned ? use->primitive->second : use->primitive->first;
    Inst inst = {.op = op, .type = type_at(use, 0), .args = {operands[0].id, operands[1].id}};
    return (Operand){.id = build_inst(use->builder, inst), .is_unsigned = operands[0].is_unsigned};
}

static Operand absolute(const Use *use)
{
    return formula_apply(use->formula, type_is_float(type_at(use, 0)) ? "fabs" : "integer_abs", use->arguments, 1);
}

/* Past the third dimension, OpenCL's sizes are 1 and its ids 0. */
static Operand special(const Use *use)
{
    Lowering *lowering = use->formula->lowering;
    Special which = use->primitive->first;
    bool narrow = lowering->kernel->language != LANGUAGE_OPENCL || lowering->kernel->pointer_bytes == 4 || !use->count;
    Type type = narrow ? TYPE_I32 : TYPE_I64;
    Values choices = values_new(lowering, 4);
    for (unsigned i = 0; i < 3; i++)
        choices.items[i] = build_special(use->builder, type, which, i, use->primitive->second);
    choices.items[3] = build_const(use->builder, type, which == SPECIAL_LOCAL_SIZE || which == SPECIAL_NUM_GROUPS);
    return (Operand){.id = use->count ? lower_pick(lowering, choices, use->arguments[0].id) : choices.items[0],
                     .is_unsigned = true};
}

static ValueId opaque_of(const Use *use, uint64_t part, const ValueId *operands, uint32_t count, Type type)
{
    Inst inst = {.op = OP_OPAQUE, .type = type, .imm = part, .name = use->formula->name};
    for (uint32_t i = 0; i < count; i++)
        inst.args[i] = operands[i];
    return build_inst(use->builder, inst);
}

/* With no arguments of its own it takes the built-in's. Too many for one instruction are folded in, a few at a time. */
static Operand opaque(const Use *use)
{
    const Formula *formula = use->formula;
    const Operand *operands = use->count ? use->arguments : formula->variables;
    ValueId held[INST_MAX_ARGS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < (use->count ? use->count : formula->argument_count); i++) {
        if (count == INST_MAX_ARGS) {
            held[0] = opaque_of(use, UINT32_MAX, held, count, TYPE_I64);
            count = 1;
        }
        held[count++] = operands[i].id;
    }
    return (Operand){.id = opaque_of(use, formula->component, held, count, formula->result)};
}

static Operand stop(const Use *use)
{
    lower_stop(use->formula->lowering, use->primitive->first);
    return (Operand){};
}

static Operand unsupported(const Use *use)
{
    lower_unsupported(use->formula->lowering, nullptr, "`%s`", use->formula->name);
    return (Operand){};
}

static uint8_t atomic_op(uint64_t op, bool is_unsigned)
{
    if (op == GENERIC_MIN)
        return is_unsigned ? ATOMIC_UMIN : ATOMIC_SMIN;
    if (op == GENERIC_MAX)
        return is_unsigned ? ATOMIC_UMAX : ATOMIC_SMAX;
    return op;
}

/* Emits one copy of a barrier or a fence for each set of spaces that `spaces` may be. */
static void emit_for_each_space(Builder *builder, Inst inst, ValueId spaces)
{
    BlockId after = build_block(builder);
    for (unsigned set = 0; set <= ALL_SPACES; set += SPACE_BIT(SPACE_SHARED)) {
        BlockId then = build_block(builder), rest = set < ALL_SPACES ? build_block(builder) : then;
        ValueId wanted = build_const(builder, build_type(builder, spaces), set);
        build_branch(builder, build_binary(builder, OP_EQ, spaces, wanted), then, rest);
        build_enter(builder, then);
        inst.spaces = set;
        build_inst(builder, inst);
        build_jump(builder, after);
        build_enter(builder, rest);
    }
    build_enter(builder, after);
}

/* Sets the field that an upper-case code names. False if the argument is not a constant. */
static bool set_field(const Use *use, Inst *inst, char code, ValueId argument)
{
    uint64_t value;
    if (!build_is_const(use->builder, argument, &value))
        return false;
    switch (code) {
    case 'A': inst->sub = value; break;
    case 'I': inst->imm = value; break;
    case 'O': inst->order = value; break;
    case 'S': inst->scope = value; break;
    default: inst->spaces = value; break;
    }
    return true;
}

static ValueId typed_operand(const Use *use, Inst *inst, char code, Operand operand)
{
    uint64_t mask;
    switch (code) {
    case 'b': return formula_truth(use->formula, operand).id;
    case 'c': return formula_convert(use->formula, operand, TYPE_I8, true).id;
    case 'l': return formula_convert(use->formula, operand, TYPE_I64, true).id;
    case 'p': return formula_convert(use->formula, operand, TYPE_PTR, true).id;
    case 'm':
        if (operand.is_literal && build_is_const(use->builder, operand.id, &mask) && mask == (uint64_t)NO_MASK) {
            inst->flags |= INST_UNMASKED;
            return build_const(use->builder, TYPE_I32, UINT32_MAX);
        }
        [[fallthrough]];
    case 'w': return formula_convert(use->formula, operand, TYPE_I32, true).id;
    case '=':
        if (operand.is_literal)
            operand = formula_convert(use->formula, operand, use->formula->result, false);
        inst->type = build_type(use->builder, operand.id);
        return operand.id;
    default: return operand.id;
    }
}

enum { OF_RESULT = -1 };

/* Emits the operation `first`, of the type `second`. Each code in `operands` says what an argument is. Constants:
 * A the sub-operation, I the immediate, O the order, S the scope, M the spaces. Operands: b, c, w and l are converted
 * to I1, I8, I32 and I64, p to a pointer; m is a lane mask; `=` gives the instruction its type; `*` is left alone. */
static Operand instruction(const Use *use)
{
    const Primitive *primitive = use->primitive;
    Inst inst = {.op = primitive->first,
                 .type = primitive->second == OF_RESULT ? use->formula->result : (Type)primitive->second};
    ValueId varying_spaces = 0;
    bool is_unsigned = inst.op == OP_BALLOT || inst.op == OP_MATCH || inst.op == OP_ACTIVE_MASK;
    for (uint32_t i = 0; i < use->count; i++) {
        char code = primitive->operands[i];
        if (code == '=')
            is_unsigned = use->arguments[i].is_unsigned;
        if (code < 'A' || code > 'Z')
            inst.args[inst.arg_count++] = typed_operand(use, &inst, code, use->arguments[i]);
        else if (set_field(use, &inst, code, use->arguments[i].id))
            continue;
        else if (code == 'M')
            varying_spaces = use->arguments[i].id;
        else
            lower_unsupported(use->formula->lowering, nullptr,
                              "`%s` with an order, a scope or a count that is not a constant", use->formula->name);
    }
    inst.sub = atomic_op(inst.sub, is_unsigned);
    if (inst.op == OP_LOAD || inst.op == OP_STORE) {
        const Formula *formula = use->formula;
        inst.flags = formula->is_volatile ? INST_VOLATILE : 0;
        inst.vector_bytes = formula->vector_bytes;
        inst.vector_offset = formula->vector_bytes ? formula->component * type_bits(formula->result) / 8 : 0;
    }
    if (inst.op == OP_ATOMIC)
        inst.spaces = ALL_SPACES;
    if (inst.op == OP_ASSERT || inst.op == OP_ASSUME)
        inst.name = inst.op == OP_ASSERT ? "assertion" : use->formula->name;
    if (varying_spaces) {
        emit_for_each_space(use->builder, inst, varying_spaces);
        return (Operand){};
    }
    return (Operand){.id = lower_access(use->formula->lowering, inst), .is_unsigned = is_unsigned};
}

static Operand load_like(const Use *use)
{
    Inst load = {.op = OP_LOAD, .type = type_at(use, 1), .args = {use->arguments[0].id}};
    return (Operand){.id = lower_access(use->formula->lowering, load), .is_unsigned = use->arguments[1].is_unsigned};
}

static const Primitive PRIMITIVES[] = {
    {"s8", cast, TYPE_I8, false, nullptr},
    {"u8", cast, TYPE_I8, true, nullptr},
    {"s16", cast, TYPE_I16, false, nullptr},
    {"u16", cast, TYPE_I16, true, nullptr},
    {"s32", cast, TYPE_I32, false, nullptr},
    {"u32", cast, TYPE_I32, true, nullptr},
    {"s64", cast, TYPE_I64, false, nullptr},
    {"u64", cast, TYPE_I64, true, nullptr},
    {"f16", cast, TYPE_F16, false, nullptr},
    {"bf16", cast, TYPE_BF16, false, nullptr},
    {"f32", cast, TYPE_F32, false, nullptr},
    {"f64", cast, TYPE_F64, false, nullptr},
    {"pointer", cast, TYPE_PTR, true, nullptr},
    {"like", cast_like, 0, 0, nullptr},
    {"result", cast_to_result, 0, false, nullptr},
    {"unsigned_result", cast_to_result, 0, true, nullptr},
    {"signed", reinterpret, TYPE_VOID, false, nullptr},
    {"unsigned", reinterpret, TYPE_VOID, true, nullptr},
    {"as_f16", reinterpret, TYPE_F16, false, nullptr},
    {"as_bf16", reinterpret, TYPE_BF16, false, nullptr},
    {"as_f32", reinterpret, TYPE_F32, false, nullptr},
    {"as_f64", reinterpret, TYPE_F64, false, nullptr},
    {"bits", width, 0, 0, nullptr},
    {"is_signed", signedness, 0, 0, nullptr},
    {"given", given, 0, 0, nullptr},
    {"component", component, 0, 0, nullptr},
    {"abs", absolute, 0, 0, nullptr},
    {"min", arithmetic, OP_SMIN, OP_UMIN, nullptr},
    {"max", arithmetic, OP_SMAX, OP_UMAX, nullptr},
    {"mulhi", arithmetic, OP_SMULHI, OP_UMULHI, nullptr},
    {"popcount", arithmetic, OP_POPCOUNT, OP_POPCOUNT, nullptr},
    {"clz", arithmetic, OP_CLZ, OP_CLZ, nullptr},
    {"ctz", arithmetic, OP_CTZ, OP_CTZ, nullptr},
    {"bitreverse", arithmetic, OP_BITREVERSE, OP_BITREVERSE, nullptr},
    {"local_id", special, SPECIAL_LOCAL_ID, 0, nullptr},
    {"group_id", special, SPECIAL_GROUP_ID, 0, nullptr},
    {"local_size", special, SPECIAL_LOCAL_SIZE, 0, nullptr},
    {"num_groups", special, SPECIAL_NUM_GROUPS, 0, nullptr},
    {"global_offset", special, SPECIAL_GLOBAL_OFFSET, 0, nullptr},
    {"implied_id", special, SPECIAL_LOCAL_ID, INST_IMPLIED, nullptr},
    {"implied_size", special, SPECIAL_LOCAL_SIZE, INST_IMPLIED, nullptr},
    {"implied_group", special, SPECIAL_GROUP_ID, INST_IMPLIED, nullptr},
    {"implied_groups", special, SPECIAL_NUM_GROUPS, INST_IMPLIED, nullptr},
    {"work_dim", special, SPECIAL_WORK_DIM, 0, nullptr},
    {"warp_size", special, SPECIAL_WARP_SIZE, 0, nullptr},
    {"opaque", opaque, 0, 0, nullptr},
    {"stop", stop, END_STOP, 0, nullptr},
    {"exit", stop, END_RETURN, 0, nullptr},
    {"unsupported", unsupported, 0, 0, nullptr},
    {"load_like", load_like, 0, 0, nullptr},
    {"any", instruction, OP_ANY, OF_RESULT, ""},
    {"load", instruction, OP_LOAD, OF_RESULT, "p"},
    {"store", instruction, OP_STORE, TYPE_VOID, "p*"},
    {"copy", instruction, OP_COPY, TYPE_VOID, "pplI"},
    {"fill", instruction, OP_FILL, TYPE_VOID, "pcl"},
    {"atomic", instruction, OP_ATOMIC, OF_RESULT, "AOSp=="},
    {"barrier", instruction, OP_BARRIER, TYPE_VOID, "SM"},
    {"named_barrier", instruction, OP_NAMED_BARRIER, TYPE_VOID, "wwA"},
    {"fence", instruction, OP_FENCE, TYPE_VOID, "OSM"},
    {"warp_sync", instruction, OP_WARP_SYNC, TYPE_VOID, "m"},
    {"shuffle", instruction, OP_SHUFFLE, TYPE_VOID, "m=w"},
    {"ballot", instruction, OP_BALLOT, TYPE_I32, "mb"},
    {"match", instruction, OP_MATCH, TYPE_I32, "m*"},
    {"warp_reduce", instruction, OP_WARP_REDUCE, TYPE_VOID, "Am="},
    {"active_mask", instruction, OP_ACTIVE_MASK, TYPE_I32, ""},
    {"collect", instruction, OP_COLLECT, TYPE_VOID, "SIA=w"},
    {"image_read", instruction, OP_IMAGE_READ, OF_RESULT, "I*****"},
    {"async_copy", instruction, OP_ASYNC_COPY, TYPE_VOID, "ppll"},
    {"async_commit", instruction, OP_ASYNC_COMMIT, TYPE_VOID, ""},
    {"async_wait", instruction, OP_ASYNC_WAIT, TYPE_VOID, "I"},
    {"group_copy", instruction, OP_GROUP_COPY, TYPE_I64, "IApplll"},
    {"group_wait", instruction, OP_GROUP_WAIT, TYPE_VOID, "l"},
    {"assert", instruction, OP_ASSERT, TYPE_VOID, "b"},
    {"assume", instruction, OP_ASSUME, TYPE_VOID, "b"},
};

static bool same(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

Operand formula_apply(Formula *formula, const char *name, Operand *arguments, uint32_t count)
{
    Builder *builder = formula->lowering->builder;
    for (const Primitive *primitive = PRIMITIVES; primitive < PRIMITIVES + COUNT_OF(PRIMITIVES); primitive++)
        if (same(primitive->name, name))
            return primitive->apply(&(Use){formula, builder, primitive, arguments, count});
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++)
        if (same(CONSTANTS[i].name, name))
            return formula_literal(builder, CONSTANTS[i].value);
    for (size_t i = 0; i < COUNT_OF(MATH_FUNCTIONS); i++)
        if (same(MATH_FUNCTIONS[i].name, name))
            return math(formula, i, arguments, MATH_FUNCTIONS[i].operands);
    for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++)
        if (same(DEFINITIONS[i].name, name)) {
            Formula inner = *formula;
            inner.argument_count = count;
            memcpy(inner.variables, arguments, count * sizeof(Operand));
            return formula_evaluate(&inner, DEFINITIONS[i].formula);
        }
    assert(!"a formula uses a name that is not defined");
    return (Operand){};
}
