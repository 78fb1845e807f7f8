#include "ir/expr.h"

#include <string.h>

enum { MOST_WEIGHT = 1 << 20 };

static const Expr **find_slot(const Exprs *exprs, const Expr *key)
{
    uint64_t hash = key->imm * 31 + (key->op << 16U | key->type << 8U | key->sub);
    for (unsigned i = 0; i < key->count; i++)
        hash = hash * 1000003 + key->args[i]->id;
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        const Expr **slot = &exprs->slots[i & (exprs->capacity - 1)], *other = *slot;
        if (!other ||
            (other->op == key->op && other->type == key->type && other->sub == key->sub && other->imm == key->imm &&
             memcmp((const void *)other->args, (const void *)key->args, sizeof key->args) == 0))
            return slot;
    }
}

static const Expr *intern(Exprs *exprs, Expr key)
{
    if (2 * exprs->count >= exprs->capacity) {
        Exprs old = *exprs;
        exprs->capacity = old.capacity ? 4 * old.capacity : 256;
        exprs->slots = ARENA_ARRAY(exprs->arena, const Expr *, exprs->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.slots[i])
                *find_slot(exprs, old.slots[i]) = old.slots[i];
    }
    key.weight = 1;
    for (key.count = 0; key.count < COUNT_OF(key.args) && key.args[key.count]; key.count++)
        key.weight += key.args[key.count]->weight;
    key.weight = key.weight < MOST_WEIGHT ? key.weight : MOST_WEIGHT;
    const Expr **slot = find_slot(exprs, &key);
    if (!*slot) {
        key.id = exprs->count++;
        *slot = arena_copy(exprs->arena, &key, sizeof key);
    }
    return *slot;
}

const Expr *expr_const(Exprs *exprs, Type type, uint64_t bits)
{
    return intern(exprs, (Expr){.op = OP_CONST, .type = type, .imm = bits & low_bits(type_bits(type))});
}

const Expr *expr_param(Exprs *exprs, Type type, uint32_t index)
{
    return intern(exprs, (Expr){.op = OP_PARAM, .type = type, .imm = index});
}

const Expr *expr_special(Exprs *exprs, Type type, Special special, unsigned dimension)
{
    return intern(exprs, (Expr){.op = OP_SPECIAL, .type = type, .sub = special, .imm = dimension});
}

const Expr *expr_fresh(Exprs *exprs, Op op, Type type, void *detail)
{
    return intern(exprs, (Expr){.op = op, .type = type, .imm = exprs->count, .detail = detail});
}

static bool chooses_between_constants(const Expr *expr)
{
    return expr->op == OP_SELECT && expr->args[1]->op == OP_CONST && expr->args[2]->op == OP_CONST;
}

const Expr *expr_resize(Exprs *exprs, const Expr *value, Type type, bool is_signed)
{
    unsigned from = type_bits(value->type);
    bool narrows = type_bits(type) < from;
    if (value->type == type)
        return value;
    if (value->op == OP_CONST)
        return expr_const(exprs, type, is_signed ? (uint64_t)sign_extended(value->imm, from) : value->imm);
    if (chooses_between_constants(value))
        return expr_select(exprs, value->args[0], expr_resize(exprs, value->args[1], type, is_signed),
                           expr_resize(exprs, value->args[2], type, is_signed));
    if (value->op == OP_ZEXT || (value->op == OP_SEXT && (narrows || is_signed)) || (value->op == OP_TRUNC && narrows))
        return expr_resize(exprs, value->args[0], type, value->op == OP_SEXT);
    Op widen = is_signed ? OP_SEXT : OP_ZEXT;
    return intern(exprs, (Expr){.op = narrows ? OP_TRUNC : widen, .type = type, .args = {value}});
}

const Expr *expr_not(Exprs *exprs, const Expr *a)
{
    static const uint8_t OPPOSITES[] = {OP_NE, OP_EQ, OP_ULE, OP_ULT, OP_SLE, OP_SLT};
    if (op_is_comparison(a->op)) {
        bool swaps = a->op >= OP_ULT;
        return expr_binary(exprs, OPPOSITES[a->op - OP_EQ], a->args[swaps], a->args[!swaps]);
    }
    if (a->op == OP_CONST)
        return expr_const(exprs, TYPE_I1, !a->imm);
    if (a->op == OP_XOR && expr_is(a->args[1], 1))
        return a->args[0];
    return intern(exprs, (Expr){.op = OP_XOR, .type = TYPE_I1, .args = {a, expr_const(exprs, TYPE_I1, 1)}});
}

/* `a op b` for a constant b, or nullptr. */
static const Expr *with_constant(Exprs *exprs, Op op, const Expr *a, const Expr *b)
{
    bool all_ones = sign_extended(b->imm, type_bits(b->type)) == -1;
    if (chooses_between_constants(a))
        return expr_select(exprs, a->args[0], expr_binary(exprs, op, a->args[1], b),
                           expr_binary(exprs, op, a->args[2], b));
    if (op == OP_ADD && a->op == OP_ADD && a->args[1]->op == OP_CONST)
        return expr_binary(exprs, op, a->args[0], expr_binary(exprs, op, a->args[1], b));
    switch (op) {
    case OP_SUB: return expr_binary(exprs, OP_ADD, a, expr_const(exprs, b->type, -b->imm));
    case OP_XOR: return b->imm == 0 ? a : a->type == TYPE_I1 ? expr_not(exprs, a) : nullptr;
    case OP_PTRADD:
    case OP_ADD:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return b->imm == 0 ? a : nullptr;
    case OP_MUL: return b->imm == 1 ? a : b->imm == 0 ? b : nullptr;
    case OP_UDIV:
    case OP_SDIV: return b->imm == 1 ? a : nullptr;
    case OP_OR: return b->imm == 0 ? a : all_ones ? b : nullptr;
    case OP_AND: return all_ones ? a : b->imm == 0 ? b : nullptr;
    case OP_EQ:
    case OP_NE: {
        for (unsigned arm = 1; a->op == OP_SELECT && arm < 3; arm++)
            if (a->args[arm]->op == OP_CONST && a->args[arm] != b)
                return expr_select(exprs, a->args[0], expr_binary(exprs, op, a->args[1], b),
                                   expr_binary(exprs, op, a->args[2], b));
        const Expr *truth = a->op == OP_ZEXT ? a->args[0] : a;
        if (truth->type != TYPE_I1 || b->imm > 1)
            return nullptr;
        return (op == OP_EQ) == (b->imm == 1) ? truth : expr_not(exprs, truth);
    }
    default: return nullptr;
    }
}

static const Expr *add_to_pointer(Exprs *exprs, const Expr *pointer, const Expr *offset)
{
    if (pointer->op == OP_PTRADD)
        return expr_binary(exprs, OP_PTRADD, pointer->args[0], expr_binary(exprs, OP_ADD, pointer->args[1], offset));
    return expr_select(exprs, pointer->args[0], expr_binary(exprs, OP_PTRADD, pointer->args[1], offset),
                       expr_binary(exprs, OP_PTRADD, pointer->args[2], offset));
}

const Expr *expr_binary(Exprs *exprs, Op op, const Expr *a, const Expr *b)
{
    bool compares = op_is_comparison(op), is_logic = op == OP_AND || op == OP_OR;
    bool commutes = is_logic || op == OP_ADD || op == OP_MUL || op == OP_XOR || op == OP_EQ || op == OP_NE;
    Type type = compares ? TYPE_I1 : a->type;
    uint64_t bits;
    if (a->op == OP_CONST && b->op == OP_CONST && compute_binary(op, type_bits(a->type), a->imm, b->imm, &bits))
        return expr_const(exprs, type, bits);
    if (commutes && a->op == OP_CONST)
        return expr_binary(exprs, op, b, a);
    if (op == OP_PTRADD && (a->op == OP_PTRADD || a->op == OP_SELECT))
        return add_to_pointer(exprs, a, b);
    const Expr *simpler = b->op == OP_CONST ? with_constant(exprs, op, a, b) : nullptr;
    if (simpler)
        return simpler;
    if (a == b && compares)
        return expr_const(exprs, type, op == OP_EQ || op == OP_ULE || op == OP_SLE);
    if (a == b && is_logic)
        return a;
    if (a == b && op == OP_SUB)
        return expr_const(exprs, type, 0);
    if (is_logic && type == TYPE_I1 && expr_not(exprs, a) == b)
        return expr_const(exprs, type, op == OP_OR);
    return intern(exprs, (Expr){.op = op, .type = type, .args = {a, b}});
}

const Expr *expr_select(Exprs *exprs, const Expr *condition, const Expr *if_true, const Expr *if_false)
{
    if (condition->op == OP_CONST)
        return condition->imm ? if_true : if_false;
    if (if_true->op == OP_SELECT && if_true->args[0] == condition)
        if_true = if_true->args[1];
    if (if_false->op == OP_SELECT && if_false->args[0] == condition)
        if_false = if_false->args[2];
    if (if_true == if_false)
        return if_true;
    if (if_true->type == TYPE_I1 && if_true->op == OP_CONST)
        return if_true->imm ? expr_binary(exprs, OP_OR, condition, if_false)
                            : expr_binary(exprs, OP_AND, expr_not(exprs, condition), if_false);
    if (if_true->type == TYPE_I1 && if_false->op == OP_CONST)
        return expr_select(exprs, expr_not(exprs, condition), if_false, if_true);
    if (condition->op >= OP_ULT && condition->op <= OP_SLE) {
        const Expr *less = condition->args[0], *more = condition->args[1];
        bool is_signed = condition->op >= OP_SLT;
        if (if_true->type != TYPE_PTR && if_true == less && if_false == more)
            return expr_binary(exprs, is_signed ? OP_SMIN : OP_UMIN, less, more);
        if (if_true->type != TYPE_PTR && if_true == more && if_false == less)
            return expr_binary(exprs, is_signed ? OP_SMAX : OP_UMAX, less, more);
    }
    return intern(exprs, (Expr){.op = OP_SELECT, .type = if_true->type, .args = {condition, if_true, if_false}});
}

const Expr *expr_rebuild(Exprs *exprs, const Expr *like, const Expr *const *args)
{
    if (like->count == 1)
        return expr_resize(exprs, args[0], like->type, like->op == OP_SEXT);
    if (like->count == 2)
        return expr_binary(exprs, like->op, args[0], args[1]);
    return like->count ? expr_select(exprs, args[0], args[1], args[2]) : like;
}

bool expr_list_has(const ExprList *list, const Expr *expr)
{
    VEC_EACH (item, *list)
        if (*item == expr)
            return true;
    return false;
}

void expr_find_unknowns(Arena *arena, const Expr *expr, ExprList *leaves)
{
    if (expr->op == OP_ANY && !expr_list_has(leaves, expr))
        VEC_PUSH(arena, *leaves, expr);
    for (unsigned i = 0; i < expr->count; i++)
        expr_find_unknowns(arena, expr->args[i], leaves);
}
