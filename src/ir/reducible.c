/* Makes a cycle with several entries into a loop whose header picks the entry that a variable names. */
#include "ir/draft.h"

typedef struct {
    BlockId from, to;
} Edge;

/* Finds an edge that closes a cycle at a block that does not dominate it. */
static bool find_irreducible(Builder *builder, Edge *edge)
{
    draft_order(builder);
    draft_dominators(builder);
    VEC_EACH (id, builder->order)
        VEC_EACH (pred, draft_node(builder, *id)->block.preds)
            if (draft_node(builder, *pred)->rank >= draft_node(builder, *id)->rank &&
                draft_common_dominator(builder, *pred, *id) != *id) {
                *edge = (Edge){*pred, *id};
                return true;
            }
    return false;
}

static ValueId reload(Builder *builder, const ValueId *variables, ValueId value)
{
    const Inst *inst = draft_inst(builder, value);
    return inst->block == builder->current || op_is_leaf(inst->op) ? value
                                                                   : build_load(builder, inst->type, variables[value]);
}

/* New edges change what dominates what, so no value may pass between blocks except through a variable. */
static void demote_values(Builder *builder)
{
    ValueId *variables = ARENA_ARRAY(builder->scratch, ValueId, builder->insts.count);
    VEC_EACH (id, builder->order) {
        Node *node = draft_node(builder, *id);
        Ids insts = node->insts;
        node->insts = (Ids){};
        build_enter(builder, *id);
        VEC_EACH (value, insts) {
            Inst inst = *draft_inst(builder, *value);
            for (unsigned i = 0; i < inst.arg_count; i++)
                inst.args[i] = reload(builder, variables, inst.args[i]);
            *draft_inst(builder, *value) = inst;
            VEC_PUSH(builder->scratch, node->insts, *value);
            if (inst.type != TYPE_VOID) {
                variables[*value] = build_variable(builder, inst.type);
                build_store(builder, variables[*value], *value);
            }
        }
        if (node->block.end == END_BRANCH)
            node->block.condition = reload(builder, variables, node->block.condition);
    }
}

/* The blocks below `top` in the dominator tree that `start` reaches, or that reach it, without leaving them. */
static bool *reach(Builder *builder, Arena *arena, BlockId top, BlockId start, bool forward)
{
    bool *seen = ARENA_ARRAY(arena, bool, builder->nodes.count);
    Ids pending = {};
    VEC_PUSH(arena, pending, start);
    while (pending.count) {
        BlockId id = pending.items[--pending.count];
        if (seen[id] || id == top || draft_common_dominator(builder, id, top) != top)
            continue;
        seen[id] = true;
        const Block *block = &draft_node(builder, id)->block;
        for (uint32_t i = 0; i < (forward ? block_successor_count(block) : block->preds.count); i++)
            VEC_PUSH(arena, pending, forward ? block->successors[i] : block->preds.items[i]);
    }
    return seen;
}

static Ids find_entries(Builder *builder, Arena *arena, Edge edge)
{
    BlockId top = draft_common_dominator(builder, edge.from, edge.to);
    const bool *after = reach(builder, arena, top, edge.to, true), *before = reach(builder, arena, top, edge.to, false);
    Ids entries = {};
    VEC_EACH (id, builder->order) {
        bool entered = false;
        VEC_EACH (pred, draft_node(builder, *id)->block.preds)
            entered |= !after[*pred] || !before[*pred];
        if (entered && after[*id] && before[*id])
            VEC_PUSH(arena, entries, *id);
    }
    return entries;
}

static void route_through_header(Builder *builder, Ids entries)
{
    ValueId choice = build_variable(builder, TYPE_I32);
    build_at(builder, draft_node(builder, entries.items[0])->block.loc);
    BlockId header = build_block(builder);
    for (uint32_t i = 0; i < entries.count; i++) {
        Block entry = draft_node(builder, entries.items[i])->block;
        draft_node(builder, entries.items[i])->block.preds.count = 0;
        VEC_EACH (pred, entry.preds) {
            BlockId detour = build_block(builder);
            BlockId *successors = draft_node(builder, *pred)->block.successors;
            successors[successors[0] != entries.items[i]] = detour;
            VEC_PUSH(builder->scratch, draft_node(builder, detour)->block.preds, *pred);
            build_enter(builder, detour);
            build_store(builder, choice, build_const(builder, TYPE_I32, i));
            build_jump(builder, header);
        }
    }
    build_enter(builder, header);
    for (uint32_t i = 0; i + 1 < entries.count; i++) {
        BlockId rest = build_block(builder);
        ValueId wanted = build_load(builder, TYPE_I32, choice);
        build_branch(builder, build_binary(builder, OP_EQ, wanted, build_const(builder, TYPE_I32, i)), entries.items[i],
                     rest);
        build_enter(builder, rest);
    }
    build_jump(builder, entries.items[entries.count - 1]);
}

void draft_make_reducible(Builder *builder)
{
    Edge edge;
    if (!find_irreducible(builder, &edge))
        return;
    demote_values(builder);
    do {
        Arena temporary = {};
        route_through_header(builder, find_entries(builder, &temporary, edge));
        arena_free(&temporary);
    } while (find_irreducible(builder, &edge));
}
