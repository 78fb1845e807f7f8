/* Instructions without effects, a pack of lanes at a time. The loops over a pack are written for the vectoriser. */
#include <math.h>

#include "emulate/image.h"
#include "emulate/library.h"
#include "emulate/machine.h"
#include "emulate/scalar.h"

typedef struct {
    const Inst *inst;
    Type from; /* of the first operand */
    const Register *a, *b, *c;
    Register *result;
    Mask spare; /* all ones if the other lanes of the result may be overwritten */
} Operation;

ALWAYS_INLINE void blend(uint64_t *restrict to, const uint64_t *restrict from, Mask mask)
{
    for (uint64_t i = 0; i < PACK; i++) {
        uint64_t taken = -(((uint64_t)mask >> i) & 1);
        to[i] = (from[i] & taken) | (to[i] & ~taken);
    }
}

ALWAYS_INLINE void blend_tags(Tag *restrict to, const Tag *restrict from, Mask mask)
{
    for (uint32_t i = 0; i < PACK; i++) {
        Tag taken = -((mask >> i) & 1);
        to[i] = (from[i] & taken) | (to[i] & ~taken);
    }
}

/* Sets each lane of the result to an expression of a, b and c. */
#define MAP(expression)                                                                                  \
    EACH_PACK (pack, lanes) {                                                                            \
        const uint64_t *as = register_pack(operation->a, pack), *bs = register_pack(operation->b, pack), \
                       *cs = register_pack(operation->c, pack);                                          \
        uint64_t *to = operation->result->bits + (size_t)pack * PACK, results[PACK];                     \
        uint64_t *into = (lanes->packs[pack] | operation->spare) == FULL_MASK ? to : results;            \
        INDEPENDENT_ITERATIONS for (unsigned i = 0; i < PACK; i++)                                       \
        {                                                                                                \
            [[maybe_unused]] uint64_t a = as[i], b = bs[i], c = cs[i];                                   \
            into[i] = (expression);                                                                      \
        }                                                                                                \
        if (into != to)                                                                                  \
            blend(to, results, lanes->packs[pack]);                                                      \
    }                                                                                                    \
    return true

#define SIGNED(bits) ((int64_t)((bits) << spare) >> spare)

SIMD_CLONES static bool map_arithmetic(const Operation *operation, const Lanes *lanes)
{
    uint64_t spare = 64 - type_bits(operation->from), mask = low_bits(type_bits(operation->inst->type));
    switch (operation->inst->op) {
    case OP_ADD:
    case OP_PTRADD: MAP((a + b) & mask);
    case OP_SUB: MAP((a - b) & mask);
    case OP_MUL: MAP((a * b) & mask);
    case OP_AND: MAP(a & b);
    case OP_OR: MAP(a | b);
    case OP_XOR: MAP(a ^ b);
    case OP_SHL: MAP((a << (b & 63)) & mask);
    case OP_LSHR: MAP(a >> (b & 63));
    case OP_ASHR: MAP((uint64_t)(SIGNED(a) >> (b & 63)) & mask);
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_BITCAST: MAP(a & mask);
    case OP_SEXT: MAP((uint64_t)SIGNED(a) & mask);
    default: return false;
    }
}

SIMD_CLONES static bool map_comparison(const Operation *operation, const Lanes *lanes)
{
    uint64_t spare = 64 - type_bits(operation->from);
    switch (operation->inst->op) {
    case OP_EQ: MAP(a == b);
    case OP_NE: MAP(a != b);
    case OP_ULT: MAP(a < b);
    case OP_ULE: MAP(a <= b);
    case OP_SLT: MAP((int64_t)(a << spare) < (int64_t)(b << spare));
    case OP_SLE: MAP((int64_t)(a << spare) <= (int64_t)(b << spare));
    case OP_UMIN: MAP(a < b ? a : b);
    case OP_UMAX: MAP(a < b ? b : a);
    case OP_SMIN: MAP((int64_t)(a << spare) < (int64_t)(b << spare) ? a : b);
    case OP_SMAX: MAP((int64_t)(a << spare) < (int64_t)(b << spare) ? b : a);
    case OP_SELECT: MAP((b & -a) | (c & (a - 1)));
    default: return false;
    }
}

#define COMPARED(x, y)                                                                                 \
    (((x) == (y) ? outcomes : 0) | ((x) > (y) ? outcomes >> 1 : 0) | ((x) < (y) ? outcomes >> 2 : 0) | \
     (isunordered(x, y) ? outcomes >> 3 : 0)) &                                                        \
        1

/* The CPU keeps the first operand's NaN, so a + b and b + a could differ where on a GPU they do not. */
#define ONE_NAN(x) (isnan(x) ? NAN : (x))

#define DEFINE_FLOAT_MAP(name, value, bits, fused)                               \
    SIMD_CLONES static bool name(const Operation *operation, const Lanes *lanes) \
    {                                                                            \
        unsigned outcomes = operation->inst->sub;                                \
        switch (operation->inst->op) {                                           \
        case OP_FADD: MAP(bits(ONE_NAN(value(a) + value(b))));                   \
        case OP_FSUB: MAP(bits(value(a) - value(b)));                            \
        case OP_FMUL: MAP(bits(ONE_NAN(value(a) * value(b))));                   \
        case OP_FDIV: MAP(bits(value(a) / value(b)));                            \
        case OP_FNEG: MAP(bits(-value(a)));                                      \
        case OP_FCMP: MAP(COMPARED(value(a), value(b)));                         \
        case OP_MATH:                                                            \
            if (operation->inst->sub != MATH_fma)                                \
                return false;                                                    \
            MAP(bits(fused(value(a), value(b), value(c))));                      \
        default: return false;                                                   \
        }                                                                        \
    }

DEFINE_FLOAT_MAP(map_f32, f32_from_bits, f32_bits, fmaf)
DEFINE_FLOAT_MAP(map_f64, f64_from_bits, f64_bits, fma)

/* Doubles divide 32-bit integers exactly, and unlike integers they divide in SIMD. */
SIMD_CLONES static bool map_i32(const Operation *operation, const Lanes *lanes)
{
#define QUOTIENT (uint32_t)(int32_t)((double)(int32_t)a / (double)((int32_t)b | ((int32_t)b == 0)))
    switch (operation->inst->op) {
    case OP_UDIV:
    case OP_SDIV: MAP(QUOTIENT);
    case OP_UREM:
    case OP_SREM: MAP((uint32_t)a - QUOTIENT * (uint32_t)b);
    case OP_STOF: MAP(f32_bits((float)(int32_t)a));
    case OP_UTOF: MAP(f32_bits((float)(uint32_t)a));
    default: return false;
    }
}

/* Whether a register is from `least` to `most` in every lane of the packs that hold `lanes`. */
SIMD_CLONES static bool is_within(const Register *reg, const Lanes *lanes, uint64_t least, uint64_t most)
{
    uint64_t outside = 0;
    EACH_PACK (pack, lanes) {
        const uint64_t *bits = register_pack(reg, pack);
        for (unsigned i = 0; i < PACK; i++)
            outside |= bits[i] - least > most - least;
        if (reg->wrap < PACK)
            break;
    }
    return !outside;
}

static bool map_operation(const Machine *machine, const Operation *operation, const Lanes *lanes)
{
    Op op = operation->inst->op;
    if (op_divides(op))
        return !machine->input->zero_quotients && operation->from == TYPE_I32 &&
               is_within(operation->a, lanes, 0, INT32_MAX) && is_within(operation->b, lanes, 0, INT32_MAX) &&
               map_i32(operation, lanes);
    if (op < OP_FADD)
        return map_arithmetic(operation, lanes) || map_comparison(operation, lanes);
    if (machine->proving) /* it needs to know which results are exact */
        return false;
    if (operation->from == TYPE_I32)
        return operation->inst->type == TYPE_F32 && map_i32(operation, lanes);
    if (operation->from == TYPE_F32)
        return map_f32(operation, lanes);
    return operation->from == TYPE_F64 && map_f64(operation, lanes);
}

/* Tags */

static const Tag NO_TAGS[PACK];

static const Tag *tag_pack(const Register *reg, uint32_t pack)
{
    return reg->tagged ? reg->tags + ((pack * PACK) & reg->wrap) : NO_TAGS;
}

SIMD_CLONES static void map_tags(const Operation *operation, const Lanes *lanes)
{
    const Inst *inst = operation->inst;
    /* The value of one operand that decides the result alone. */
    bool absorbs = inst->op == OP_AND || inst->op == OP_MUL || inst->op == OP_OR;
    uint64_t absorbing = inst->op == OP_OR ? low_bits(type_bits(inst->type)) : 0;
    register_start_tags(operation->result);
    EACH_PACK (pack, lanes) {
        const Tag *a = tag_pack(operation->a, pack), *b = tag_pack(operation->b, pack),
                  *c = tag_pack(operation->c, pack);
        const uint64_t *a_bits = register_pack(operation->a, pack), *b_bits = register_pack(operation->b, pack);
        Tag tags[PACK];
        for (unsigned i = 0; i < PACK; i++)
            tags[i] = tag_join(a[i], tag_join(b[i], c[i]));
        for (unsigned i = 0; absorbs && i < PACK; i++)
            if ((!a[i] && a_bits[i] == absorbing) || (!b[i] && b_bits[i] == absorbing))
                tags[i] = 0;
        for (unsigned i = 0; inst->op == OP_SELECT && i < PACK; i++)
            if (!(a[i] & TAG_MADE_UP))
                tags[i] = tag_join(a[i], a_bits[i] ? b[i] : c[i]);
        blend_tags(operation->result->tags + (size_t)pack * PACK, tags, lanes->packs[pack]);
    }
}

/* Marks the lanes in which an operation that was mapped has no value. */
static void mark_unspecified(const Machine *machine, const Step *step, const Operation *operation, const Lanes *lanes)
{
    Op op = operation->inst->op;
    bool shifts = op >= OP_SHL && op <= OP_ASHR, divides = op_divides(op);
    uint64_t least = divides, most = divides ? UINT64_MAX : type_bits(operation->from) - 1;
    if ((shifts || divides) && !is_within(operation->b, lanes, least, most))
        EACH_LANE (lane, lanes)
            if (register_get(operation->b, lane).bits - least > most - least)
                register_make_up(operation->result, lane);
    /* Only its address says which object such a pointer is in, and this one has strayed. */
    if ((op == OP_PTRADD || op == OP_ADD || op == OP_SUB) && step->object == MANY_OBJECTS &&
        (op == OP_PTRADD || machine->proving))
        EACH_LANE (lane, lanes) {
            uint32_t region = address_region(operation->result->bits[lane]);
            if (region != address_region(register_get(operation->a, lane).bits) &&
                (op != OP_ADD || region != address_region(register_get(operation->b, lane).bits)))
                register_make_up(operation->result, lane);
        }
}

/* One lane at a time */

static Value chosen_value(const Machine *machine, ValueId value, uint64_t index)
{
    const Inst *inst = machine_inst(machine, value);
    if (machine->proving || inst->type == TYPE_PTR)
        return (Value){.tag = TAG_MADE_UP};
    VEC_EACH (choice, machine->input->choices)
        if (choice->inst == value)
            return (Value){.bits = choice->bits & low_bits(type_bits(inst->type))};
    return (Value){.bits = fill_value(machine->input, MAX_REGIONS + value, inst->type, index)};
}

static uint64_t special_value(const Group *group, const Inst *inst)
{
    const Launch *launch = &group->machine->input->launch;
    bool exists = inst->imm < 3;
    switch ((Special)inst->sub) {
    case SPECIAL_LOCAL_ID: return 0;
    case SPECIAL_GROUP_ID: return exists ? group->id[inst->imm] : 0;
    case SPECIAL_LOCAL_SIZE: return exists ? launch->local_size[inst->imm] : 1;
    case SPECIAL_NUM_GROUPS: return exists ? launch->num_groups[inst->imm] : 1;
    case SPECIAL_GLOBAL_OFFSET: return exists ? launch->global_offset[inst->imm] : 0;
    case SPECIAL_WORK_DIM: return launch->work_dim;
    case SPECIAL_WARP_SIZE: return launch->warp_size;
    }
    return 0;
}

static Value param_value(const Machine *machine, ValueId value)
{
    const Inst *inst = machine_inst(machine, value);
    ObjectId object = machine->plan->steps[value].object;
    if (inst->type == TYPE_PTR)
        return (Value){.bits = object < NO_OBJECT ? memory_address(machine, object) : 0};
    if (machine->known && !machine->known[inst->imm])
        return (Value){.tag = TAG_MADE_UP};
    return (Value){.bits = machine->input->params[inst->imm]};
}

/* Equal operands give equal results, and that is all that is true of it. */
static uint64_t opaque_value(const Inst *inst, const uint64_t *operands)
{
    uint64_t hash = inst->imm;
    for (const char *letter = inst->name; letter && *letter; letter++)
        hash = hash * 131 + (uint8_t)*letter;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        hash = mix_pair(hash, operands[i]);
    return type_is_float(inst->type) ? float_bits(inst->type, (double)(hash % 2048) / 256) : hash;
}

static Value compute_lane(Group *group, ValueId value, uint32_t lane)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    uint64_t operands[INST_MAX_ARGS] = {};
    Value result = {};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        Value operand = group_operand(group, inst, i, lane);
        operands[i] = operand.bits;
        result.tag = tag_join(result.tag, operand.tag);
    }
    switch (inst->op) {
    case OP_CONST: return (Value){.bits = inst->imm};
    case OP_PARAM: return param_value(machine, value);
    case OP_OBJECT: return (Value){.bits = memory_address(machine, (ObjectId)inst->imm)};
    case OP_SPECIAL: return (Value){.bits = special_value(group, inst)};
    case OP_UNDEF: result = chosen_value(machine, value, 0); return (Value){result.bits, result.tag | TAG_UNDEF};
    case OP_OPAQUE:
        if (image_answers(machine, inst, operands, &result.bits) ||
            (!machine->proving && library_compute(machine->kernel, inst, operands, &result.bits)))
            return result;
        return (Value){opaque_value(inst, operands), result.tag | TAG_MADE_UP};
    case OP_IMAGE_READ: return image_read(machine, inst, operands, result.tag);
    case OP_BITCAST: return memory_pointer(machine, (Value){operands[0], result.tag}, &machine->plan->steps[value]);
    default: break;
    }
    if (machine->proving && (result.tag & TAG_MADE_UP))
        return result;
    if (op_divides(inst->op) && !operands[1] && machine->input->zero_quotients)
        return (Value){0, result.tag};
    Exactness exactness = scalar_compute(inst, machine_inst(machine, inst->args[0])->type, operands, &result.bits);
    if (exactness == RESULT_UNSPECIFIED || (exactness == RESULT_ROUNDED && machine->proving))
        result.tag |= TAG_MADE_UP;
    return result;
}

void compute_pure(Group *group, ValueId value, const Lanes *lanes)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    const Step *step = &machine->plan->steps[value];
    Operation operation = {inst, machine_inst(machine, inst->args[0])->type, .result = &group->registers[step->slot]};
    operation.a = group_register(group, inst->args[0]);
    operation.b = inst->arg_count > 1 ? group_register(group, inst->args[1]) : operation.a;
    operation.c = inst->arg_count > 2 ? group_register(group, inst->args[2]) : operation.a;
    operation.spare = group->strands.count ? 0 : FULL_MASK;
    if (step->hidden) {
        register_copy(operation.result, &group->registers[REGISTER_UNKNOWN], lanes);
        return;
    }
    bool makes_pointer = inst->op == OP_BITCAST && inst->type == TYPE_PTR;
    if (!inst->arg_count || makes_pointer || inst->op > OP_MATH || !map_operation(machine, &operation, lanes)) {
        uint64_t mask = low_bits(type_bits(inst->type));
        EACH_LANE (lane, lanes) {
            Value result = compute_lane(group, value, lane);
            register_set(operation.result, lane, (Value){result.bits & mask, result.tag});
        }
        return;
    }
    if (operation.a->tagged || operation.b->tagged || operation.c->tagged || operation.result->tagged)
        map_tags(&operation, lanes);
    mark_unspecified(machine, step, &operation, lanes);
}

void compute_uniform(Group *group, ValueId value)
{
    Register *reg = group_register(group, value);
    reg->tagged = false;
    compute_pure(group, value, &(Lanes){&(Mask){1}, 0, 1, 1});
    for (unsigned i = 1; i < PACK; i++)
        reg->bits[i] = reg->bits[0];
    for (unsigned i = 1; reg->tagged && i < PACK; i++)
        reg->tags[i] = reg->tags[0];
    reg->tagged &= reg->tags[0] != 0;
}

void compute_any(Group *group, ValueId value, const Lanes *lanes)
{
    EACH_LANE (lane, lanes)
        register_set(group_result(group, value), lane,
                     chosen_value(group->machine, value, group->machine->any_count++));
}

SIMD_CLONES static void copy_packs(Register *to, const Register *from, const Lanes *lanes)
{
    EACH_PACK (pack, lanes) {
        if (lanes->packs[pack] == FULL_MASK)
            memcpy(to->bits + (size_t)pack * PACK, register_pack(from, pack), PACK * sizeof(uint64_t));
        else
            blend(to->bits + (size_t)pack * PACK, register_pack(from, pack), lanes->packs[pack]);
        if (to->tagged)
            blend_tags(to->tags + (size_t)pack * PACK, tag_pack(from, pack), lanes->packs[pack]);
    }
}

void register_copy(Register *to, const Register *from, const Lanes *lanes)
{
    if (from->tagged)
        register_start_tags(to);
    copy_packs(to, from, lanes);
}

SIMD_CLONES static Mask true_lanes(const uint64_t *bits)
{
    uint64_t mask = 0;
    for (uint64_t i = 0; i < PACK; i++)
        mask |= (bits[i] & 1) << i;
    return (Mask)mask;
}

Mask register_true_lanes(const Register *reg, uint32_t pack)
{
    return true_lanes(register_pack(reg, pack));
}

Mask register_tagged_lanes(const Register *reg, uint32_t pack, Tag bits)
{
    Mask mask = 0;
    const Tag *tags = tag_pack(reg, pack);
    for (unsigned i = 0; reg->tagged && i < PACK; i++)
        mask |= (Mask)((tags[i] & bits) != 0) << i;
    return mask;
}
