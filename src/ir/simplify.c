/* Folding, dead-code removal and the straightening of control flow. */
#include "ir/draft.h"

/* The most instructions that one side of a branch may have and still become a SELECT. */
enum { MAX_SPECULATED = 16 };

static void resolve_operands(Builder *builder, ValueId value)
{
    uint32_t count;
    ValueId *operands = draft_operands(builder, value, &count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = draft_resolve(builder, operands[i]);
}

static bool fold_phi(Builder *builder, ValueId phi)
{
    uint32_t count;
    const ValueId *incoming = draft_operands(builder, phi, &count);
    ValueId only = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (incoming[i] == phi || incoming[i] == only)
            continue;
        if (only)
            return false;
        only = incoming[i];
    }
    if (only) /* or else this round has cut its loop off, and the next drops it */
        draft_replace(builder, phi, only);
    return true;
}

static bool fold_inst(Builder *builder, ValueId value)
{
    Inst inst = *draft_inst(builder, value);
    ValueId folded = draft_fold(builder, &inst);
    uint64_t holds;
    if (!folded && inst.op == OP_ASSUME && build_is_const(builder, inst.args[0], &holds) && holds)
        folded = inst.args[0];
    if (folded)
        draft_replace(builder, value, folded);
    else
        *draft_inst(builder, value) = inst;
    return folded != 0;
}

static void end_with_jump(Block *block, BlockId target)
{
    block->end = END_JUMP;
    block->condition = 0;
    block->successors[0] = target;
    block->successors[1] = 0;
}

static bool fold_branch(Builder *builder, BlockId id)
{
    Block *block = &draft_node(builder, id)->block;
    uint64_t taken;
    block->condition = draft_resolve(builder, block->condition);
    if (block->end != END_BRANCH || !build_is_const(builder, block->condition, &taken))
        return false;
    BlockId skipped = block->successors[taken];
    draft_remove_pred(builder, skipped, draft_pred_index(builder, skipped, id));
    end_with_jump(block, block->successors[!taken]);
    return true;
}

/* True if another round may find more: a phi went, which a back edge may have used, or an edge. */
static bool fold_all(Builder *builder)
{
    bool changed = false;
    VEC_EACH (id, builder->order) {
        Node *node = draft_node(builder, *id);
        if (*id && !node->block.preds.count)
            continue;
        VEC_EACH (phi, node->phis) {
            resolve_operands(builder, *phi);
            changed |= draft_inst(builder, *phi)->op == OP_PHI && fold_phi(builder, *phi);
        }
        VEC_EACH (value, node->insts) {
            resolve_operands(builder, *value);
            changed |= draft_inst(builder, *value)->op != OP_NOP && fold_inst(builder, *value);
        }
        changed |= fold_branch(builder, *id);
    }
    return changed;
}

static bool has_effect(const Inst *inst)
{
    if (inst->op == OP_LOAD)
        return !(inst->flags & INST_SPECIFICATION);
    return op_flags(inst->op) != OPF_PURE && inst->op != OP_ANY && inst->op != OP_ACTIVE_MASK;
}

static void keep_live(Ids *list, const bool *live)
{
    uint32_t kept = 0;
    VEC_EACH (value, *list)
        if (live[*value])
            list->items[kept++] = *value;
    list->count = kept;
}

static void remove_dead_code(Builder *builder)
{
    Arena temporary = {};
    bool *live = ARENA_ARRAY(&temporary, bool, builder->insts.count);
    Ids pending = {};
    VEC_EACH (id, builder->order) {
        Node *node = draft_node(builder, *id);
        VEC_EACH (value, node->insts)
            if (has_effect(draft_inst(builder, *value)))
                VEC_PUSH(&temporary, pending, *value);
        if (node->block.end == END_BRANCH)
            VEC_PUSH(&temporary, pending, node->block.condition);
    }
    VEC_EACH (draft, builder->objects)
        if (draft->object.size)
            VEC_PUSH(&temporary, pending, draft->object.size = draft_resolve(builder, draft->object.size));
    while (pending.count) {
        ValueId value = pending.items[--pending.count];
        if (live[value])
            continue;
        live[value] = true;
        uint32_t count;
        const ValueId *operands = draft_operands(builder, value, &count);
        for (uint32_t i = 0; i < count; i++)
            if (!live[operands[i]])
                VEC_PUSH(&temporary, pending, operands[i]);
    }
    VEC_EACH (id, builder->order) {
        keep_live(&draft_node(builder, *id)->phis, live);
        keep_live(&draft_node(builder, *id)->insts, live);
    }
    arena_free(&temporary);
}

/* Moves the instructions of `from` to the end of `to`, and leaves `from` an empty dead end. */
static void absorb(Builder *builder, BlockId to, BlockId from)
{
    Node *source = draft_node(builder, from);
    VEC_EACH (value, source->insts) {
        draft_inst(builder, *value)->block = to;
        VEC_PUSH(builder->scratch, draft_node(builder, to)->insts, *value);
    }
    *source = (Node){.block.end = END_STOP};
}

static bool merge_successor(Builder *builder, BlockId id)
{
    Block *block = &draft_node(builder, id)->block;
    BlockId next = block->successors[0];
    const Node *successor = draft_node(builder, next);
    if (block->end != END_JUMP || next == id || successor->block.preds.count != 1 || successor->phis.count)
        return false;
    Block merged = successor->block;
    merged.preds = block->preds;
    *block = merged;
    for (unsigned i = 0; i < block_successor_count(block); i++) {
        BlockId target = block->successors[i];
        draft_node(builder, target)->block.preds.items[draft_pred_index(builder, target, next)] = id;
    }
    absorb(builder, id, next);
    return true;
}

/* Where one side of a branch leads if it is a short, pure block of its own; else that side itself. */
static BlockId past_pure_side(const Builder *builder, BlockId side)
{
    const Node *node = draft_node(builder, side);
    if (node->block.end != END_JUMP || node->block.preds.count != 1 || node->phis.count ||
        node->insts.count > MAX_SPECULATED)
        return side;
    VEC_EACH (value, node->insts)
        if (op_flags(draft_inst(builder, *value)->op) != OPF_PURE)
            return side;
    return node->block.successors[0];
}

/* Turns a branch whose sides only compute values, and then meet, into SELECTs. */
static bool convert_branch(Builder *builder, BlockId id)
{
    Block *block = &draft_node(builder, id)->block;
    if (block->end != END_BRANCH)
        return false;
    BlockId sides[2] = {block->successors[0], block->successors[1]};
    BlockId ends[2] = {past_pure_side(builder, sides[0]), past_pure_side(builder, sides[1])};
    BlockId join = ends[0] == sides[1] ? ends[0] : ends[1];
    if (ends[0] != join && sides[0] != join)
        return false;
    uint32_t edges[2];
    for (unsigned i = 0; i < 2; i++) {
        edges[i] = draft_pred_index(builder, join, sides[i] == join ? id : sides[i]);
        if (sides[i] != join)
            absorb(builder, id, sides[i]);
    }
    build_enter(builder, id);
    build_at(builder, block->loc);
    VEC_EACH (phi, draft_node(builder, join)->phis) {
        ValueId *incoming = (ValueId *)draft_inst(builder, *phi)->incoming;
        incoming[edges[0]] = build_select(builder, block->condition, incoming[edges[0]], incoming[edges[1]]);
    }
    draft_node(builder, join)->block.preds.items[edges[0]] = id;
    draft_remove_pred(builder, join, edges[1]);
    end_with_jump(block, join);
    return true;
}

static bool straighten(Builder *builder)
{
    bool converted = false;
    VEC_EACH (id, builder->order)
        while (merge_successor(builder, *id))
            continue;
    for (uint32_t i = builder->order.count; i-- > 0;)
        converted |= convert_branch(builder, builder->order.items[i]);
    return converted;
}

/* What the branch that ends a loop's header tests on the first visit, if that is a constant; else 0. */
static ValueId first_test(Builder *builder, BlockId id, uint32_t entry)
{
    Inst test = *draft_inst(builder, draft_node(builder, id)->block.condition);
    if (!op_is_comparison(test.op))
        return 0;
    for (unsigned i = 0; i < test.arg_count; i++) {
        const Inst *operand = draft_inst(builder, test.args[i]);
        if (operand->op == OP_PHI && operand->block == id)
            test.args[i] = operand->incoming[entry];
    }
    ValueId folded = draft_fold(builder, &test);
    return folded && draft_inst(builder, folded)->op == OP_CONST ? folded : 0;
}

/* Templates are full of loops such as `for (i = 1; i < 1; i++)`, which would keep private arrays in memory. */
static bool drop_loops_that_never_run(Builder *builder)
{
    bool changed = false;
    draft_dominators(builder);
    VEC_EACH (id, builder->order) {
        Node *node = draft_node(builder, *id);
        const BlockId *preds = node->block.preds.items;
        if (node->block.end != END_BRANCH || node->block.preds.count != 2)
            continue;
        uint32_t entry = draft_node(builder, preds[0])->rank >= node->rank;
        ValueId first = draft_node(builder, preds[!entry])->rank > node->rank ? first_test(builder, *id, entry) : 0;
        if (!first)
            continue;
        BlockId skipped = node->block.successors[draft_inst(builder, first)->imm];
        if (draft_node(builder, skipped)->block.preds.count == 1 &&
            draft_common_dominator(builder, skipped, preds[!entry]) == skipped) {
            node->block.condition = first;
            changed = true;
        }
    }
    return changed;
}

void draft_simplify(Builder *builder)
{
    do {
        do
            draft_order(builder);
        while (fold_all(builder));
        remove_dead_code(builder);
    } while (drop_loops_that_never_run(builder) || straighten(builder));
    draft_order(builder);
}
