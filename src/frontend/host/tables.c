/* Loads from an array of constants, such as a list of sizes to try, at an index that is not constant. */
#include "frontend/host/host.h"

enum { MOST_CHOICES = 32 };

/* Of a variable; else 0. */
static uint64_t extent_of(const Host *host, const Region *region)
{
    LLVMValueRef source = region ? region->source : nullptr;
    if (source && LLVMIsAAllocaInst(source) && LLVMIsAConstantInt(LLVMGetOperand(source, 0)))
        return size_of(host->module, LLVMGetAllocatedType(source)) *
               LLVMConstIntGetZExtValue(LLVMGetOperand(source, 0));
    return source && region->kind == REGION_GLOBAL ? size_of(host->module, LLVMGlobalGetValueType(source)) : 0;
}

static const Expr *as_choices(Exprs *exprs, const Expr *index, ExprList entries)
{
    const Expr *value = entries.items[entries.count - 1];
    for (uint32_t i = entries.count - 1; i-- > 0;)
        value = expr_select(exprs, expr_binary(exprs, OP_EQ, index, expr_const(exprs, index->type, i)),
                            entries.items[i], value);
    return value;
}

/* nullptr unless the entries are evenly spaced. */
static const Expr *as_series(Exprs *exprs, const Expr *index, ExprList entries)
{
    const Expr *first = entries.items[0], *step = expr_binary(exprs, OP_SUB, entries.items[1], first);
    for (uint32_t i = 2; i < entries.count; i++)
        if (expr_binary(exprs, OP_SUB, entries.items[i], entries.items[i - 1]) != step)
            return nullptr;
    return expr_binary(exprs, OP_ADD, expr_binary(exprs, OP_MUL, expr_resize(exprs, index, first->type, true), step),
                       first);
}

const Expr *host_look_up(Host *host, State *state, const Expr *address, Type type, uint64_t bytes)
{
    Exprs *exprs = &host->exprs;
    if (address->op != OP_PTRADD || type <= TYPE_I1 || type > TYPE_I64)
        return nullptr;
    const Expr *base = address->args[0], *offset = address->args[1];
    bool is_member = offset->op == OP_ADD && offset->args[1]->op == OP_CONST;
    uint64_t member = is_member ? offset->args[1]->imm : 0;
    offset = is_member ? offset->args[0] : offset;
    uint64_t stride = offset->op == OP_MUL && offset->args[1]->op == OP_CONST ? offset->args[1]->imm : 0;
    uint64_t count = member < stride ? extent_of(host, region_of(base)) / stride : 0;
    if (!count || count > MOST_TABLE_ENTRIES || extent_of(host, region_of(base)) % stride)
        return nullptr;
    const Expr *index = offset->args[0];
    Wide last = host_range(state->guard, index).hi;
    count = last >= 0 && last < count ? (uint64_t)last + 1 : count;
    ExprList entries = {};
    for (uint64_t i = 0; i < count; i++) {
        VEC_PUSH(host->arena, entries,
                 host_load(host, state, host_offset(host, base, (int64_t)(member + i * stride)), type, bytes));
        if (entries.items[i]->op != OP_CONST)
            return nullptr;
    }
    expr_find_unknowns(host->arena, index, &host->indices);
    const Expr *value = (count <= MOST_CHOICES ? as_choices : as_series)(exprs, index, entries);
    /* The host is taken to stay inside its own arrays. */
    if (value)
        state_assume(host, state, expr_binary(exprs, OP_ULT, index, expr_const(exprs, index->type, count)));
    return value ? host_limit(host, value) : nullptr;
}
