/* Runs the passes over a draft, and copies what is left of it into the kernel. */
#include "ir/draft.h"

/* Each array maps a draft's id to the kernel's. Objects and parameters hold it plus one, so that 0 is "unused". */
typedef struct {
    Builder *builder;
    Kernel *kernel;
    ValueId *values;
    uint32_t *objects, *params;
    LocId *locs;
} Numbering;

static LocId keep_loc(Numbering *numbering, LocId id)
{
    if (id && !numbering->locs[id]) {
        Loc loc = numbering->builder->locs.items[id];
        loc.caller = keep_loc(numbering, loc.caller);
        numbering->locs[id] = numbering->kernel->locs.count;
        VEC_PUSH(numbering->builder->arena, numbering->kernel->locs, loc);
    }
    return numbering->locs[id];
}

static ObjectId keep_object(Numbering *numbering, ObjectId id)
{
    if (!numbering->objects[id]) {
        Object object = numbering->builder->objects.items[id].object;
        object.loc = keep_loc(numbering, object.loc);
        VEC_PUSH(numbering->builder->arena, numbering->kernel->objects, object);
        numbering->objects[id] = numbering->kernel->objects.count;
    }
    return numbering->objects[id] - 1;
}

static void mark_leaves(const Builder *builder, const Ids *list, bool *used)
{
    VEC_EACH (value, *list) {
        uint32_t count;
        const ValueId *operands = draft_operands(builder, *value, &count);
        for (uint32_t i = 0; i < count; i++)
            used[operands[i]] = op_is_leaf(draft_inst(builder, operands[i])->op);
    }
}

static Ids used_leaves(Builder *builder)
{
    bool *used = ARENA_ARRAY(builder->scratch, bool, builder->insts.count);
    VEC_EACH (id, builder->order) {
        const Node *node = draft_node(builder, *id);
        mark_leaves(builder, &node->phis, used);
        mark_leaves(builder, &node->insts, used);
        used[node->block.condition] = op_is_leaf(draft_inst(builder, node->block.condition)->op);
    }
    VEC_EACH (draft, builder->objects)
        used[draft->object.size] = op_is_leaf(draft_inst(builder, draft->object.size)->op);
    Ids leaves = {};
    for (ValueId value = 1; value < builder->insts.count; value++)
        if (used[value])
            VEC_PUSH(builder->scratch, leaves, value);
    return leaves;
}

static void keep_params(Numbering *numbering, Ids leaves)
{
    const Builder *builder = numbering->builder;
    Kernel *kernel = numbering->kernel;
    VEC_EACH (leaf, leaves)
        if (draft_inst(builder, *leaf)->op == OP_PARAM)
            numbering->params[draft_inst(builder, *leaf)->imm] = 1;
    for (uint32_t i = 0; i < builder->params.count; i++) {
        Param param = builder->params.items[i];
        if (!numbering->params[i] && kernel->arguments.items[param.argument] == ARGUMENT_AGGREGATE)
            continue;
        if (param.type == TYPE_PTR || param.measure)
            param.object = keep_object(numbering, param.object);
        VEC_PUSH(builder->arena, kernel->params, param);
        numbering->params[i] = kernel->params.count;
    }
}

static void copy_insts(Numbering *numbering, Ids list, BlockId block)
{
    Kernel *kernel = numbering->kernel;
    VEC_EACH (value, list) {
        Inst inst = *draft_inst(numbering->builder, *value);
        inst.block = block;
        inst.loc = keep_loc(numbering, inst.loc);
        if (inst.op == OP_OBJECT)
            inst.imm = keep_object(numbering, inst.imm);
        if (inst.op == OP_PARAM)
            inst.imm = numbering->params[inst.imm] - 1;
        numbering->values[*value] = kernel->insts.count;
        VEC_PUSH(numbering->builder->arena, kernel->insts, inst);
    }
}

static void copy_block(Numbering *numbering, const Node *node, Ids leaves)
{
    const Builder *builder = numbering->builder;
    Kernel *kernel = numbering->kernel;
    Block block = {.first = kernel->insts.count, .end = node->block.end, .loop = node->block.loop};
    copy_insts(numbering, node->rank ? node->phis : leaves, node->rank);
    copy_insts(numbering, node->insts, node->rank);
    block.last = kernel->insts.count;
    block.condition = numbering->values[node->block.condition];
    block.loc = keep_loc(numbering, node->block.loc);
    for (unsigned i = 0; i < block_successor_count(&block); i++)
        block.successors[i] = draft_node(builder, node->block.successors[i])->rank;
    VEC_EACH (pred, node->block.preds)
        VEC_PUSH(builder->arena, block.preds, draft_node(builder, *pred)->rank);
    VEC_PUSH(builder->arena, kernel->blocks, block);
}

static void renumber_operands(const Numbering *numbering)
{
    const Kernel *kernel = numbering->kernel;
    VEC_EACH (inst, kernel->insts) {
        for (unsigned i = 0; i < inst->arg_count; i++)
            inst->args[i] = numbering->values[inst->args[i]];
        if (inst->op != OP_PHI)
            continue;
        uint32_t count = kernel->blocks.items[inst->block].preds.count;
        ValueId *incoming = ARENA_ARRAY(numbering->builder->arena, ValueId, count);
        for (uint32_t i = 0; i < count; i++)
            incoming[i] = numbering->values[inst->incoming[i]];
        inst->incoming = incoming;
    }
}

static void copy_out(Builder *builder)
{
    Kernel *kernel = builder->kernel;
    Numbering numbering = {
        .builder = builder,
        .kernel = kernel,
        .values = ARENA_ARRAY(builder->scratch, ValueId, builder->insts.count),
        .objects = ARENA_ARRAY(builder->scratch, uint32_t, builder->objects.count),
        .params = ARENA_ARRAY(builder->scratch, uint32_t, builder->params.count),
        .locs = ARENA_ARRAY(builder->scratch, LocId, builder->locs.count),
    };
    Ids leaves = used_leaves(builder);
    kernel->insts.capacity = 1 + leaves.count;
    VEC_EACH (id, builder->order)
        kernel->insts.capacity += draft_node(builder, *id)->phis.count + draft_node(builder, *id)->insts.count;
    kernel->insts.items = ARENA_ARRAY(builder->arena, Inst, kernel->insts.capacity);
    kernel->insts.count = 1;
    VEC_PUSH(builder->arena, kernel->locs, builder->locs.items[0]);
    keep_params(&numbering, leaves);
    VEC_EACH (id, builder->order)
        copy_block(&numbering, draft_node(builder, *id), leaves);
    renumber_operands(&numbering);
    VEC_EACH (object, kernel->objects)
        object->size = numbering.values[object->size];
    VEC_EACH (loop, builder->loops)
        VEC_PUSH(builder->arena, kernel->loops, *loop);
}

void build_finish(Builder *builder)
{
    draft_make_reducible(builder);
    do
        draft_simplify(builder);
    while (draft_promote(builder));
    draft_merge_equal(builder);
    draft_simplify(builder);
    draft_shape_loops(builder);
    copy_out(builder);
}
