/* Constant folding and identities. Whatever ops.h leaves unspecified is left alone. */
#include <string.h>

#include "ir/draft.h"
#include "ir/expr.h"

bool compute_binary(Op op, unsigned width, uint64_t a, uint64_t b, uint64_t *result)
{
    int64_t signed_a = sign_extended(a, width), signed_b = sign_extended(b, width);
    bool divides = op >= OP_UDIV && op <= OP_SREM, shifts = op >= OP_SHL && op <= OP_ASHR;
    if ((divides && b == 0) || (shifts && b >= width))
        return false;
    switch (op) {
    case OP_PTRADD:
    case OP_ADD: *result = a + b; break;
    case OP_SUB: *result = a - b; break;
    case OP_MUL: *result = a * b; break;
    case OP_UDIV: *result = a / b; break;
    case OP_SDIV: *result = signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b); break;
    case OP_UREM: *result = a % b; break;
    case OP_SREM: *result = signed_b == -1 ? 0 : (uint64_t)(signed_a % signed_b); break;
    case OP_SHL: *result = a << b; break;
    case OP_LSHR: *result = a >> b; break;
    case OP_ASHR: *result = (uint64_t)(signed_a >> b); break;
    case OP_AND: *result = a & b; break;
    case OP_OR: *result = a | b; break;
    case OP_XOR: *result = a ^ b; break;
    case OP_UMIN: *result = a < b ? a : b; break;
    case OP_SMIN: *result = signed_a < signed_b ? a : b; break;
    case OP_UMAX: *result = a > b ? a : b; break;
    case OP_SMAX: *result = signed_a > signed_b ? a : b; break;
    case OP_EQ: *result = a == b; break;
    case OP_NE: *result = a != b; break;
    case OP_ULT: *result = a < b; break;
    case OP_ULE: *result = a <= b; break;
    case OP_SLT: *result = signed_a < signed_b; break;
    case OP_SLE: *result = signed_a <= signed_b; break;
    default: return false;
    }
    return true;
}

bool draft_place(const Builder *builder, ValueId address, ObjectId *object, uint64_t *offset)
{
    const Inst *inst = draft_inst(builder, address);
    *offset = 0;
    if (inst->op == OP_PTRADD && build_is_const(builder, inst->args[1], offset))
        inst = draft_inst(builder, inst->args[0]);
    *object = (ObjectId)inst->imm;
    return inst->op == OP_OBJECT;
}

static bool is_inside_object(const Builder *builder, ValueId address)
{
    ObjectId object;
    uint64_t offset;
    return draft_place(builder, address, &object, &offset) && offset <= builder->objects.items[object].object.bytes;
}

/* `a == b` and `a != b` for a constant b. */
static ValueId fold_equality(Builder *builder, Inst *inst, uint64_t b)
{
    Inst a = *draft_inst(builder, inst->args[0]);
    if (b == 0 && is_inside_object(builder, inst->args[0]))
        return build_const(builder, TYPE_I1, inst->op == OP_NE);
    ValueId truth = a.type == TYPE_I1 ? inst->args[0] : 0;
    if (a.op == OP_ZEXT && build_type(builder, a.args[0]) == TYPE_I1)
        truth = a.args[0];
    if (!truth)
        return 0;
    if (b > 1)
        return build_const(builder, TYPE_I1, inst->op == OP_NE);
    if ((inst->op == OP_EQ) == (b == 1))
        return truth;
    inst->op = OP_XOR;
    inst->args[0] = truth;
    inst->args[1] = build_const(builder, TYPE_I1, 1);
    return 0;
}

/* `a op b` for a constant b. */
static ValueId fold_with_constant(Builder *builder, Inst *inst, uint64_t b)
{
    ValueId a = inst->args[0];
    Inst left = *draft_inst(builder, a);
    bool all_ones = sign_extended(b, type_bits(left.type)) == -1;
    uint64_t inner;
    switch ((Op)inst->op) {
    case OP_PTRADD:
        if (left.op == OP_PTRADD && build_is_const(builder, left.args[1], &inner)) {
            inst->args[0] = left.args[0];
            inst->args[1] = build_const(builder, TYPE_I64, inner + b);
            return inner + b ? 0 : left.args[0];
        }
        return b ? 0 : a;
    case OP_XOR:
        if (left.op == OP_XOR && left.args[1] == inst->args[1])
            return left.args[0];
        return b ? 0 : a;
    case OP_ADD:
    case OP_SUB:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return b ? 0 : a;
    case OP_OR: return b == 0 ? a : all_ones ? inst->args[1] : 0;
    case OP_AND: return all_ones ? a : b == 0 ? inst->args[1] : 0;
    case OP_MUL: return b == 1 ? a : b == 0 ? inst->args[1] : 0;
    case OP_UDIV:
    case OP_SDIV: return b == 1 ? a : 0;
    case OP_EQ:
    case OP_NE: return fold_equality(builder, inst, b);
    default: return 0;
    }
}

static bool commutes(Op op)
{
    return op == OP_ADD || op == OP_MUL || (op >= OP_AND && op <= OP_SMULHI) || op == OP_EQ || op == OP_NE;
}

static ValueId fold_binary(Builder *builder, Inst *inst)
{
    uint64_t a, b, result;
    bool a_known = build_is_const(builder, inst->args[0], &a), b_known = build_is_const(builder, inst->args[1], &b);
    if (a_known && b_known) {
        /* An offset from null stays one, so that an access through it is seen as a null access. */
        if (inst->op == OP_PTRADD)
            return b ? 0 : inst->args[0];
        unsigned width = type_bits(build_type(builder, inst->args[0]));
        return compute_binary(inst->op, width, a, b, &result) ? build_const(builder, inst->type, result) : 0;
    }
    if (inst->args[0] == inst->args[1] && op_is_comparison(inst->op))
        return build_const(builder, TYPE_I1, inst->op == OP_EQ || inst->op == OP_ULE || inst->op == OP_SLE);
    if (a_known && commutes(inst->op)) {
        ValueId constant = inst->args[0];
        inst->args[0] = inst->args[1];
        inst->args[1] = constant;
        return fold_with_constant(builder, inst, a);
    }
    return b_known ? fold_with_constant(builder, inst, b) : 0;
}

static ValueId fold_select(Builder *builder, Inst *inst)
{
    uint64_t bits;
    if (build_is_const(builder, inst->args[0], &bits))
        return inst->args[bits ? 1 : 2];
    if (inst->args[1] == inst->args[2])
        return inst->args[1];
    if (inst->type != TYPE_I1)
        return 0;
    if (build_is_const(builder, inst->args[2], &bits) && !bits) {
        inst->op = OP_AND;
    } else if (build_is_const(builder, inst->args[1], &bits) && bits) {
        inst->op = OP_OR;
        inst->args[1] = inst->args[2];
    } else {
        return 0;
    }
    inst->args[2] = 0;
    inst->arg_count = 2;
    return fold_binary(builder, inst);
}

/* With 32-bit pointers, the pointer whose address was cut to 32 bits and extended again to give `integer`; or 0. */
static ValueId narrow_pointer_behind(const Builder *builder, const Inst *integer)
{
    if (builder->kernel->pointer_bytes != 4 || integer->op != OP_ZEXT)
        return 0;
    const Inst *cut = draft_inst(builder, integer->args[0]);
    if (cut->op != OP_TRUNC || cut->type != TYPE_I32)
        return 0;
    const Inst *address = draft_inst(builder, cut->args[0]);
    return address->op == OP_BITCAST && build_type(builder, address->args[0]) == TYPE_PTR ? address->args[0] : 0;
}

static ValueId fold_cast(Builder *builder, Inst *inst)
{
    Inst a = *draft_inst(builder, inst->args[0]);
    if (a.type == inst->type)
        return inst->args[0];
    if (a.op == OP_CONST)
        return build_const(builder, inst->type,
                           inst->op == OP_SEXT ? (uint64_t)sign_extended(a.imm, type_bits(a.type)) : a.imm);
    bool extended = a.op == OP_ZEXT || a.op == OP_SEXT;
    if (inst->op == OP_TRUNC && extended) {
        if (type_bits(build_type(builder, a.args[0])) < type_bits(inst->type))
            inst->op = a.op;
    } else if (inst->op == OP_SEXT && a.op == OP_ZEXT) {
        inst->op = OP_ZEXT;
    } else if (inst->op != a.op) {
        return inst->type == TYPE_PTR ? narrow_pointer_behind(builder, &a) : 0;
    }
    inst->args[0] = a.args[0];
    return build_type(builder, a.args[0]) == inst->type ? a.args[0] : 0;
}

static ValueId fold_load(Builder *builder, const Inst *inst)
{
    ObjectId id;
    uint64_t offset, bits = 0;
    if (!inst->arg_count || !draft_place(builder, inst->args[0], &id, &offset))
        return 0;
    const Object *object = &builder->objects.items[id].object;
    unsigned bytes = kernel_type_bytes(builder->kernel, inst->type);
    if (!object->read_only || !object->initial || offset > object->bytes || bytes > object->bytes - offset)
        return 0;
    memcpy(&bits, object->initial + offset, bytes);
    return build_const(builder, inst->type, bits);
}

static ValueId fold_count(Builder *builder, const Inst *inst)
{
    uint64_t a;
    if (!build_is_const(builder, inst->args[0], &a))
        return 0;
    unsigned width = type_bits(inst->type), count = width;
    if (inst->op == OP_POPCOUNT)
        count = (unsigned)__builtin_popcountll(a);
    else if (a)
        count = inst->op == OP_CTZ ? (unsigned)__builtin_ctzll(a) : (unsigned)__builtin_clzll(a) - (64 - width);
    return build_const(builder, inst->type, count);
}

ValueId draft_fold(Builder *builder, Inst *inst)
{
    Op op = inst->op;
    if ((op >= OP_ADD && op <= OP_SMULHI) || op_is_comparison(op) || op == OP_PTRADD)
        return fold_binary(builder, inst);
    if (op >= OP_ZEXT && op <= OP_BITCAST)
        return fold_cast(builder, inst);
    if (op >= OP_POPCOUNT && op <= OP_CTZ)
        return fold_count(builder, inst);
    if (op == OP_SELECT)
        return fold_select(builder, inst);
    return op == OP_LOAD ? fold_load(builder, inst) : 0;
}
