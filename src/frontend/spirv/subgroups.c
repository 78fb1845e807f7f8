/* Subgroup operations, which take in whichever invocations are active. All are built from folds and broadcasts, so
 * they hold for any subgroup size. */
#include "frontend/spirv/shader.h"

enum { OPERATION = 1, MASK_WORDS = 4, LARGEST_SUBGROUP = 32 * MASK_WORDS };

Operand subgroup_lane(Shader *shader)
{
    strings_add_once(shader->arena, &shader->kernel->assumptions,
                     "a subgroup is a run of invocations with consecutive local indices");
    return shader_formula(shader, "u32(linear_id) % warp_size", TYPE_I32, 0, (Operand[1]){});
}

static Operand number(Shader *shader, uint32_t value)
{
    return UNSIGNED(build_const(shader->builder, TYPE_I32, value));
}

/* A bool takes part as 0 or 1. */
static ValueId collect(Shader *shader, Collect kind, AtomicOp op, ValueId value, ValueId source)
{
    Builder *builder = shader->builder;
    bool is_bool = build_type(builder, value) == TYPE_I1;
    value = is_bool ? build_resize(builder, value, TYPE_I32, false) : value;
    ValueId result = build_inst(builder, (Inst){.op = OP_COLLECT,
                                                .type = build_type(builder, value),
                                                .sub = op,
                                                .flags = INST_UNMASKED,
                                                .scope = SCOPE_WARP,
                                                .imm = kind,
                                                .args = {value, source}});
    return is_bool ? FORMULA(shader, "a != 0", UNSIGNED(result)).id : result;
}

static ValueId is_first(Shader *shader)
{
    ValueId lane = subgroup_lane(shader).id;
    return build_binary(shader->builder, OP_EQ, lane, collect(shader, COLLECT_REDUCE, ATOMIC_UMIN, lane, 0));
}

/* The value of the one invocation in which `chosen` holds. Unlike a shuffle's, it is plainly the same for all. */
static ValueId value_where(Shader *shader, ValueId chosen, ValueId value)
{
    ValueId offered = FORMULA(shader, "a ? unsigned(b) : like(0, unsigned(b))", UNSIGNED(chosen), UNSIGNED(value)).id;
    return build_extract(shader->builder, collect(shader, COLLECT_REDUCE, ATOMIC_OR, offered, 0), 0,
                         build_type(shader->builder, value));
}

static ValueId all_equal(Shader *shader, Datum value)
{
    Operand same = UNSIGNED(build_const(shader->builder, TYPE_I1, true));
    ValueId first = is_first(shader);
    for (uint32_t i = 0; i < value.parts.count; i++)
        same = FORMULA(shader, "a & b == c", same, SIGNED(value.parts.items[i]),
                       SIGNED(value_where(shader, first, value.parts.items[i])));
    return collect(shader, COLLECT_REDUCE, ATOMIC_AND, same.id, 0);
}

/* Ballots */

/* Word `word` of the mask of the lanes below `limit`. */
static Operand lanes_below(Shader *shader, Operand limit, uint32_t word)
{
    return FORMULA(shader, "a <= b ? u32(0) : a - b >= 32 ? u32(-1) : (u32(1) << (a - b & 31)) - 1", limit,
                   number(shader, 32 * word));
}

ValueId subgroup_mask(Shader *shader, SpvBuiltIn builtin, uint32_t word)
{
    static const char *const MASKS[] = {"b & ~a", "c & ~a", "c & ~b", "b", "a"}; /* =, >=, >, <=, < */
    Operand lane = subgroup_lane(shader);
    return FORMULA(shader, MASKS[builtin - SpvBuiltInSubgroupEqMask], lanes_below(shader, lane, word),
                   lanes_below(shader, FORMULA(shader, "a + 1", lane), word),
                   lanes_below(shader, FORMULA(shader, "warp_size", lane), word))
        .id;
}

static ValueId ballot_word(Shader *shader, ValueId vote, uint32_t word)
{
    Operand bit = FORMULA(shader, "a & b / 32 == c ? u32(1) << (b & 31) : 0", UNSIGNED(vote), subgroup_lane(shader),
                          number(shader, word));
    Operand all = UNSIGNED(collect(shader, COLLECT_REDUCE, ATOMIC_OR, bit.id, 0));
    return FORMULA(shader, "32 * b < warp_size ? a : 0", all, number(shader, word)).id;
}

/* Folds the words of a ballot, as far as `limit`, by a formula of the total a, the word b and its first lane c. */
static ValueId fold_ballot(Shader *shader, Datum ballot, Operand limit, uint32_t start, const char *text)
{
    Operand total = number(shader, start);
    for (uint32_t word = 0; word < ballot.parts.count; word++)
        total = FORMULA(shader, text, total,
                        FORMULA(shader, "unsigned(a) & b", operand_of(ballot, word), lanes_below(shader, limit, word)),
                        number(shader, 32 * word));
    return total.id;
}

static ValueId inspect_ballot(Shader *shader, const Instruction *instruction)
{
    static const char *const COUNTED[] = {"warp_size", "a + 1", "a"};
    bool counts = instruction->op == SpvOpGroupNonUniformBallotBitCount;
    Datum ballot = datum_of(shader, instruction->args[1 + counts]);
    Operand lane = subgroup_lane(shader);
    Operand limit = FORMULA(shader, COUNTED[counts ? instruction->args[OPERATION] % COUNT_OF(COUNTED) : 0], lane);
    switch (instruction->op) {
    case SpvOpGroupNonUniformBallotBitCount: return fold_ballot(shader, ballot, limit, 0, "a + popcount(b)");
    case SpvOpGroupNonUniformBallotFindLSB:
        return fold_ballot(shader, ballot, limit, UINT32_MAX, "b ? min(a, c + ctz(b)) : a");
    case SpvOpGroupNonUniformBallotFindMSB:
        return fold_ballot(shader, ballot, limit, UINT32_MAX, "b ? c + 31 - clz(b) : a");
    case SpvOpGroupNonUniformBallotBitExtract:
        lane = FORMULA(shader, "u32(a)", UNSIGNED(scalar_at(shader, instruction, 2)));
        break;
    default: break;
    }
    ValueId word = lower_pick(&shader->lowering, ballot.parts, FORMULA(shader, "a / 32", lane).id);
    return FORMULA(shader, "(a >> (b & 31) & 1) != 0", UNSIGNED(word), lane).id;
}

/* Shuffles and folds */

/* The lane to read, from this lane a and the operand b. */
static const char *shuffle_source(SpvOp op)
{
    switch (op) {
    case SpvOpGroupNonUniformShuffleXor: return "a ^ b";
    case SpvOpGroupNonUniformShuffleUp: return "a - b";
    case SpvOpGroupNonUniformShuffleDown: return "a + b";
    case SpvOpGroupNonUniformQuadBroadcast: return "a / 4 * 4 + b";
    case SpvOpGroupNonUniformQuadSwap: return "a ^ b + 1";
    default: return "b";
    }
}

/* From IAdd to LogicalXor, in the order of their opcodes. */
static const struct {
    AtomicOp op;
    const char *formula;
} FOLDS[] = {
    {ATOMIC_ADD, "a + b"},      {ATOMIC_ADD, "a + b"},      {ATOMIC_MUL, "a * b"},
    {ATOMIC_MUL, "a * b"},      {ATOMIC_SMIN, "min(a, b)"}, {ATOMIC_UMIN, "min(unsigned(a), b)"},
    {ATOMIC_SMIN, "min(a, b)"}, {ATOMIC_SMAX, "max(a, b)"}, {ATOMIC_UMAX, "max(unsigned(a), b)"},
    {ATOMIC_SMAX, "max(a, b)"}, {ATOMIC_AND, "a & b"},      {ATOMIC_OR, "a | b"},
    {ATOMIC_XOR, "a ^ b"},      {ATOMIC_AND, "a & b"},      {ATOMIC_OR, "a | b"},
    {ATOMIC_XOR, "a ^ b"},
};

static ValueId fold(Shader *shader, const Instruction *instruction, ValueId value)
{
    static const Collect KINDS[] = {COLLECT_REDUCE, COLLECT_INCLUSIVE, COLLECT_EXCLUSIVE};
    uint32_t operation = instruction->args[OPERATION], row = instruction->op - SpvOpGroupNonUniformIAdd;
    uint64_t cluster;
    if (operation < COUNT_OF(KINDS))
        return collect(shader, KINDS[operation], FOLDS[row].op, value, 0);
    if (operation != SpvGroupOperationClusteredReduce || instruction->count < 4) {
        lower_unsupported(&shader->lowering, nullptr, "a partitioned subgroup operation");
        return value;
    }
    Operand size = UNSIGNED(scalar_at(shader, instruction, 3));
    bool is_fixed = build_is_const(shader->builder, size.id, &cluster);
    for (uint32_t step = 1; step < LARGEST_SUBGROUP && (!is_fixed || step < cluster); step *= 2) {
        ValueId source = FORMULA(shader, "a ^ b", subgroup_lane(shader), number(shader, step)).id;
        Operand joined = FORMULA(shader, FOLDS[row].formula, SIGNED(value),
                                 SIGNED(collect(shader, COLLECT_BROADCAST, 0, value, source)));
        value = FORMULA(shader, "a < b ? c : d", number(shader, step), size, joined, SIGNED(value)).id;
    }
    return value;
}

/* One scalar of the result. */
static ValueId lower_part(Shader *shader, const Instruction *instruction, uint32_t part)
{
    SpvOp op = instruction->op;
    if (op == SpvOpGroupNonUniformElect)
        return is_first(shader);
    if (op >= SpvOpGroupNonUniformInverseBallot && op <= SpvOpGroupNonUniformBallotFindMSB)
        return inspect_ballot(shader, instruction);
    if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor)
        return fold(shader, instruction, datum_of(shader, instruction->args[2]).parts.items[part]);
    Datum operand = datum_of(shader, instruction->args[1]);
    ValueId value = operand_of(operand, part).id;
    switch (op) {
    case SpvOpGroupNonUniformAll: return collect(shader, COLLECT_REDUCE, ATOMIC_AND, value, 0);
    case SpvOpGroupNonUniformAny: return collect(shader, COLLECT_REDUCE, ATOMIC_OR, value, 0);
    case SpvOpGroupNonUniformAllEqual: return all_equal(shader, operand);
    case SpvOpGroupNonUniformBallot: return ballot_word(shader, value, part);
    case SpvOpGroupNonUniformBroadcastFirst: return value_where(shader, is_first(shader), value);
    default: break;
    }
    Operand other = FORMULA(shader, "u32(a)", UNSIGNED(scalar_at(shader, instruction, 2)));
    return collect(shader, COLLECT_BROADCAST, 0, value,
                   FORMULA(shader, shuffle_source(op), subgroup_lane(shader), other).id);
}

bool lower_subgroup(Shader *shader, const Instruction *instruction, Datum *result)
{
    if (instruction->op < SpvOpGroupNonUniformElect || instruction->op > SpvOpGroupNonUniformQuadSwap)
        return false;
    if (scope_of(shader, instruction->args[0]) != SCOPE_WARP) {
        *result = shader_unsupported(shader, instruction, "a group operation whose scope is not the subgroup");
        return true;
    }
    subgroup_lane(shader);
    *result = datum_new(shader, type_of(shader, instruction->type));
    for (uint32_t i = 0; i < result->parts.count; i++)
        result->parts.items[i] = lower_part(shader, instruction, i);
    return true;
}
