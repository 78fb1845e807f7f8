/* The loop tree of a reducible draft, and the loop rules of ir.h. */
#include <string.h>

#include "ir/draft.h"

typedef struct {
    Builder *builder;
    Arena arena;
    /* By block: the header of the innermost loop around it (for a header, around its loop), or 0. */
    BlockId *enclosing;
    Ids *members; /* by header: the blocks that it encloses directly, in order */
    /* By block: the phi that carries the value `carried[block]` out of its loop. */
    ValueId *carried, *carrier;
} Shaper;

static bool is_back_edge(const Builder *builder, BlockId from, BlockId to)
{
    return draft_node(builder, from)->rank >= draft_node(builder, to)->rank;
}

static bool is_header(const Builder *builder, BlockId id)
{
    VEC_EACH (pred, draft_node(builder, id)->block.preds)
        if (is_back_edge(builder, *pred, id))
            return true;
    return false;
}

/* Leads a header's back edges, or its other edges, through one block that ends in a jump, and gives that block.
 * values[i] becomes what the header's i-th phi gets from it. */
static BlockId gather_edges(Builder *builder, BlockId header, bool back, ValueId *values)
{
    Node old = *draft_node(builder, header);
    Ids edges = {};
    for (uint32_t i = 0; i < old.block.preds.count; i++)
        if (is_back_edge(builder, old.block.preds.items[i], header) == back)
            VEC_PUSH(builder->scratch, edges, i);
    BlockId joint = old.block.preds.items[edges.items[0]];
    if (edges.count > 1 || joint == header || draft_node(builder, joint)->block.end != END_JUMP) {
        build_at(builder, old.block.loc);
        joint = build_block(builder);
        Block *block = &draft_node(builder, joint)->block;
        block->end = END_JUMP;
        block->successors[0] = header;
        VEC_EACH (edge, edges) {
            BlockId pred = old.block.preds.items[*edge], *successors = draft_node(builder, pred)->block.successors;
            successors[successors[0] != header] = joint;
            VEC_PUSH(builder->scratch, block->preds, pred);
        }
    }
    for (uint32_t i = 0; i < old.phis.count; i++) {
        Inst phi = *draft_inst(builder, old.phis.items[i]);
        values[i] = phi.incoming[edges.items[0]];
        bool differ = false;
        VEC_EACH (edge, edges)
            differ |= phi.incoming[*edge] != values[i];
        if (!differ)
            continue;
        values[i] = draft_phi(builder, joint, phi.type);
        for (uint32_t j = 0; j < edges.count; j++)
            ((ValueId *)draft_inst(builder, values[i])->incoming)[j] = phi.incoming[edges.items[j]];
    }
    return joint;
}

static void give_two_preds(Builder *builder, BlockId header)
{
    Ids phis = draft_node(builder, header)->phis;
    ValueId *first = ARENA_ARRAY(builder->scratch, ValueId, phis.count);
    ValueId *next = ARENA_ARRAY(builder->scratch, ValueId, phis.count);
    BlockId preheader = gather_edges(builder, header, false, first), latch = gather_edges(builder, header, true, next);
    Block *block = &draft_node(builder, header)->block;
    block->preds.count = 2;
    block->preds.items[0] = preheader;
    block->preds.items[1] = latch;
    for (uint32_t i = 0; i < phis.count; i++) {
        ValueId *incoming = (ValueId *)draft_inst(builder, phis.items[i])->incoming;
        incoming[0] = first[i];
        incoming[1] = next[i];
    }
}

/* Inner loops have been found already, so the walk back from the latch steps over them. */
static void find_members(Shaper *shaper, BlockId header)
{
    Ids pending = {};
    VEC_PUSH(&shaper->arena, pending, draft_node(shaper->builder, header)->block.preds.items[1]);
    while (pending.count) {
        BlockId id = pending.items[--pending.count];
        while (id != header && shaper->enclosing[id])
            id = shaper->enclosing[id];
        if (id == header)
            continue;
        shaper->enclosing[id] = header;
        VEC_EACH (pred, draft_node(shaper->builder, id)->block.preds)
            VEC_PUSH(&shaper->arena, pending, *pred);
    }
}

static void place(Builder *builder, BlockId id, LoopId loop)
{
    draft_node(builder, id)->block.loop = loop;
    draft_node(builder, id)->rank = builder->order.count;
    VEC_PUSH(builder->scratch, builder->order, id);
}

/* Loop.header and Loop.latch are ranks, which become the blocks' numbers. */
static void place_loop(Shaper *shaper, BlockId header, LoopId parent, uint32_t depth)
{
    Builder *builder = shaper->builder;
    LoopId loop = builder->loops.count;
    VEC_PUSH(builder->scratch, builder->loops,
             (Loop){.header = builder->order.count, .parent = parent, .depth = depth});
    place(builder, header, loop);
    VEC_EACH (member, shaper->members[header]) {
        if (shaper->members[*member].count)
            place_loop(shaper, *member, loop, depth + 1);
        else
            place(builder, *member, loop);
    }
    builder->loops.items[loop].latch = builder->order.count - 1;
}

static bool holds(const Builder *builder, const Loop *loop, BlockId id)
{
    return loop_contains(loop, draft_node(builder, id)->rank);
}

/* What stands for `value` at the end of block `id`, which its definition dominates. */
static ValueId carry(Shaper *shaper, ValueId value, BlockId id)
{
    Builder *builder = shaper->builder;
    const Inst *inst = draft_inst(builder, value);
    const Loop *loop = &builder->loops.items[draft_node(builder, inst->block)->block.loop];
    if (holds(builder, loop, id))
        return value;
    BlockId exit = id;
    while (shaper->carried[exit] != value && !holds(builder, loop, draft_node(builder, exit)->idom))
        exit = draft_node(builder, exit)->idom;
    if (shaper->carried[exit] != value) {
        ValueId phi = draft_phi(builder, exit, inst->type);
        shaper->carried[exit] = value;
        shaper->carrier[exit] = phi;
        const Block *block = &draft_node(builder, exit)->block;
        for (uint32_t i = 0; i < block->preds.count; i++) {
            ValueId incoming = carry(shaper, value, block->preds.items[i]);
            ((ValueId *)draft_inst(builder, phi)->incoming)[i] = incoming;
        }
    }
    shaper->carried[id] = value;
    shaper->carrier[id] = shaper->carrier[exit];
    return shaper->carrier[id];
}

/* An operand of the instruction `user`, or else the condition of `block`, that is read at the end of `block`. */
typedef struct {
    ValueId user;
    uint32_t operand;
    BlockId block;
} Use;

typedef VEC(Use) Uses;

static ValueId *used_value(const Builder *builder, Use use)
{
    uint32_t count;
    return use.user ? draft_operands(builder, use.user, &count) + use.operand
                    : &draft_node(builder, use.block)->block.condition;
}

static void note_escape(Shaper *shaper, Uses *escapes, Use use)
{
    const Builder *builder = shaper->builder;
    ValueId value = *used_value(builder, use);
    LoopId loop = draft_node(builder, draft_inst(builder, value)->block)->block.loop;
    if (!holds(builder, &builder->loops.items[loop], use.block))
        VEC_PUSH(&shaper->arena, escapes[value], use);
}

/* Takes each value out of its innermost loop. The phis that this makes may be in loops themselves. */
static bool close_loops(Shaper *shaper)
{
    Builder *builder = shaper->builder;
    uint32_t value_count = builder->insts.count;
    Uses *escapes = ARENA_ARRAY(&shaper->arena, Uses, value_count);
    VEC_EACH (id, builder->order) {
        const Node *node = draft_node(builder, *id);
        VEC_EACH (phi, node->phis)
            for (uint32_t i = 0; i < node->block.preds.count; i++)
                note_escape(shaper, escapes, (Use){*phi, i, node->block.preds.items[i]});
        VEC_EACH (value, node->insts)
            for (uint32_t i = 0; i < draft_inst(builder, *value)->arg_count; i++)
                note_escape(shaper, escapes, (Use){*value, i, *id});
        note_escape(shaper, escapes, (Use){.block = *id});
    }
    memset(shaper->carried, 0, builder->nodes.count * sizeof(ValueId));
    for (ValueId value = 1; value < value_count; value++)
        VEC_EACH (use, escapes[value]) {
            ValueId carrier = carry(shaper, value, use->block);
            *used_value(builder, *use) = carrier;
        }
    return builder->insts.count > value_count;
}

void draft_shape_loops(Builder *builder)
{
    Shaper shaper = {.builder = builder};
    VEC_EACH (id, builder->order)
        if (is_header(builder, *id))
            give_two_preds(builder, *id);
    draft_order(builder);
    shaper.enclosing = ARENA_ARRAY(&shaper.arena, BlockId, builder->nodes.count);
    shaper.members = ARENA_ARRAY(&shaper.arena, Ids, builder->nodes.count);
    for (uint32_t i = builder->order.count; i-- > 0;)
        if (is_header(builder, builder->order.items[i]))
            find_members(&shaper, builder->order.items[i]);
    VEC_EACH (id, builder->order)
        if (*id)
            VEC_PUSH(&shaper.arena, shaper.members[shaper.enclosing[*id]], *id);
    builder->order.count = 0;
    place_loop(&shaper, 0, 0, 0);
    if (builder->loops.count > 1) {
        draft_dominators(builder);
        shaper.carried = ARENA_ARRAY(&shaper.arena, ValueId, builder->nodes.count);
        shaper.carrier = ARENA_ARRAY(&shaper.arena, ValueId, builder->nodes.count);
        while (close_loops(&shaper))
            continue;
    }
    arena_free(&shaper.arena);
}
