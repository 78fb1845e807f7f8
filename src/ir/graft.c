#include "ir/graft.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define COPY_ITEMS(arena, vec) \
    ((vec).items = arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items), (vec).capacity = (vec).count)

Graft graft_start(Arena *arena, const Kernel *kernel)
{
    Graft graft = {.arena = arena,
                   .kernel = *kernel,
                   .old_count = kernel->insts.count,
                   .replacements = ARENA_ARRAY(arena, ValueId, kernel->params.count)};
    COPY_ITEMS(arena, graft.kernel.insts);
    COPY_ITEMS(arena, graft.kernel.blocks);
    COPY_ITEMS(arena, graft.kernel.params);
    COPY_ITEMS(arena, graft.kernel.objects);
    return graft;
}

uint32_t graft_param(Graft *graft, const char *name, Type type, bool is_unsigned)
{
    VEC_PUSH(graft->arena, graft->kernel.params,
             (Param){.name = name, .type = type, .is_unsigned = is_unsigned, .argument = NO_ARGUMENT});
    return graft->kernel.params.count - 1;
}

static ValueId append(Graft *graft, Inst inst)
{
    VEC_PUSH(graft->arena, graft->kernel.insts, inst);
    return graft->kernel.insts.count - 1;
}

static ValueId known_value(const Graft *graft, const Expr *expr)
{
    for (uint32_t i = graft->values.count; i-- > 0;)
        if (graft->values.items[i].expr == expr)
            return graft->values.items[i].value;
    return 0;
}

bool graft_knows(const Graft *graft, const Expr *expr)
{
    return known_value(graft, expr) != 0;
}

void graft_bind(Graft *graft, const Expr *expr, const Expr *as)
{
    VEC_PUSH(graft->arena, graft->values, (Grafted){expr, graft_value(graft, as)});
}

ValueId graft_value(Graft *graft, const Expr *expr)
{
    ValueId value = known_value(graft, expr);
    if (value)
        return value;
    assert(expr->op != OP_ANY && expr->op != OP_OBJECT);
    Inst inst = {.op = expr->op, .type = expr->type, .sub = expr->sub, .arg_count = expr->count, .imm = expr->imm};
    for (unsigned i = 0; i < expr->count; i++)
        inst.args[i] = graft_value(graft, expr->args[i]);
    value = append(graft, inst);
    VEC_PUSH(graft->arena, graft->values, (Grafted){expr, value});
    return value;
}

void graft_assume(Graft *graft, ValueId condition, unsigned flags, const char *text)
{
    append(graft, (Inst){.op = OP_ASSUME,
                         .flags = INST_PRECONDITION | flags,
                         .arg_count = 1,
                         .args = {condition},
                         .name = text ? text : ""});
}

void graft_define(Graft *graft, const Expr *input, ValueId value)
{
    Inst equal = {.op = OP_EQ, .type = TYPE_I1, .arg_count = 2, .args = {graft_value(graft, input), value}};
    graft_assume(graft, append(graft, equal), INST_DEFINITION, nullptr);
}

void graft_replace_param(Graft *graft, uint32_t param, ValueId value)
{
    graft->replacements[param] = value;
}

static bool is_leaf(const Inst *inst)
{
    return inst->op <= OP_SPECIAL;
}

/* The old leaves stay first; the new leaves follow, then the other new instructions, then the old code. */
static ValueId *new_places(const Graft *graft, uint32_t leaves_end)
{
    const Kernel *kernel = &graft->kernel;
    ValueId *places = ARENA_ARRAY(graft->arena, ValueId, kernel->insts.count), next = leaves_end;
    for (int leaves = 1; leaves >= 0; leaves--)
        for (ValueId value = graft->old_count; value < kernel->insts.count; value++)
            if (is_leaf(&kernel->insts.items[value]) == leaves)
                places[value] = next++;
    for (ValueId value = 0; value < graft->old_count; value++)
        places[value] = value < leaves_end ? value : next++;
    return places;
}

static void renumber(Graft *graft, Inst *inst, const ValueId *operands)
{
    for (unsigned i = 0; i < inst->arg_count; i++)
        inst->args[i] = operands[inst->args[i]];
    if (inst->op != OP_PHI)
        return;
    uint32_t count = graft->kernel.blocks.items[inst->block].preds.count;
    ValueId *incoming = ARENA_ARRAY(graft->arena, ValueId, count);
    for (uint32_t i = 0; i < count; i++)
        incoming[i] = operands[inst->incoming[i]];
    inst->incoming = incoming;
}

/* Moves each instruction to its place, and has `operands` stand for the old ones. Blocks keep their bounds. */
static Kernel *rearrange(Graft *graft, const ValueId *places, const ValueId *operands)
{
    Kernel *kernel = &graft->kernel;
    Inst *insts = ARENA_ARRAY(graft->arena, Inst, kernel->insts.count);
    for (ValueId value = 0; value < kernel->insts.count; value++) {
        insts[places[value]] = kernel->insts.items[value];
        renumber(graft, &insts[places[value]], operands);
    }
    kernel->insts.items = insts;
    kernel->insts.capacity = kernel->insts.count;
    VEC_EACH (block, kernel->blocks)
        block->condition = operands[block->condition];
    VEC_EACH (object, kernel->objects)
        object->size = places[object->size];
    return arena_copy(graft->arena, kernel, sizeof *kernel);
}

Kernel *graft_finish(Graft *graft)
{
    Kernel *kernel = &graft->kernel;
    uint32_t count = kernel->insts.count, added = count - graft->old_count, leaves_end = 1;
    while (leaves_end < kernel->blocks.items[0].last && is_leaf(&kernel->insts.items[leaves_end]))
        leaves_end++;
    const ValueId *places = new_places(graft, leaves_end);
    ValueId *operands = arena_copy(graft->arena, places, count * sizeof(ValueId));
    for (ValueId value = 1; value < graft->old_count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        if (inst->op == OP_PARAM && graft->replacements[inst->imm])
            operands[value] = places[graft->replacements[inst->imm]];
    }
    VEC_EACH (block, kernel->blocks) {
        block->first += block == kernel->blocks.items ? 0 : added;
        block->last += added;
    }
    return rearrange(graft, places, operands);
}

static int compare_insertions(const void *first, const void *second)
{
    const Insertion *a = first, *b = second;
    if (a->inst.block != b->inst.block)
        return a->inst.block < b->inst.block ? -1 : 1;
    return (a->before > b->before) - (a->before < b->before);
}

Kernel *graft_insert(Arena *arena, const Kernel *kernel, Insertions insertions, ValueId *places)
{
    Graft graft = graft_start(arena, kernel);
    ValueId *all = ARENA_ARRAY(arena, ValueId, kernel->insts.count + insertions.count);
    if (insertions.count)
        qsort(insertions.items, insertions.count, sizeof(Insertion), compare_insertions);
    uint32_t added = 0;
    for (BlockId id = 0; id < kernel->blocks.count; id++) {
        Block *block = &graft.kernel.blocks.items[id];
        ValueId first = block->first + added;
        for (ValueId value = block->first; value <= block->last; value++) {
            for (; added < insertions.count && insertions.items[added].inst.block == id &&
                   insertions.items[added].before == value;
                 added++)
                all[append(&graft, insertions.items[added].inst)] = value + added;
            if (value < block->last)
                all[value] = value + added;
        }
        block->first = first;
        block->last += added;
    }
    memcpy(places, all, kernel->insts.count * sizeof(ValueId));
    return rearrange(&graft, all, all);
}
