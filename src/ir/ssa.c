/* From variables to phis, by dominance frontiers (Cytron and others). */
#include "ir/draft.h"

typedef struct {
    uint32_t slot;
    ValueId value;
} Undo;

typedef struct {
    Builder *builder;
    Arena arena;
    const Type *types;
    ValueId *current; /* by slot */
    ValueId *initial; /* by slot: the UNDEF that it holds at first, once one is needed */
    ValueId first_phi;
    Ids phi_slots; /* of the phis made here, from first_phi on */
    VEC(Undo) undo;
} Renamer;

static bool is_slot_access(const Inst *inst)
{
    return (inst->op == OP_LOAD || inst->op == OP_STORE) && inst->sub == SLOT_ACCESS;
}

static Ids *dominance_frontiers(Renamer *renamer)
{
    const Builder *builder = renamer->builder;
    Ids *frontiers = ARENA_ARRAY(&renamer->arena, Ids, builder->nodes.count);
    VEC_EACH (id, builder->order) {
        const Node *node = draft_node(builder, *id);
        VEC_EACH (pred, node->block.preds)
            for (BlockId runner = *pred; runner != node->idom; runner = draft_node(builder, runner)->idom) {
                Ids *frontier = &frontiers[runner];
                if (frontier->count && frontier->items[frontier->count - 1] == *id)
                    break;
                VEC_PUSH(&renamer->arena, *frontier, *id);
            }
    }
    return frontiers;
}

/* The blocks that set each slot; none for a slot whose value never crosses from one block to another. */
static Ids *find_definitions(Renamer *renamer, uint32_t slot_count)
{
    const Builder *builder = renamer->builder;
    Ids *definitions = ARENA_ARRAY(&renamer->arena, Ids, slot_count);
    bool *crosses = ARENA_ARRAY(&renamer->arena, bool, slot_count);
    VEC_EACH (id, builder->order)
        VEC_EACH (value, draft_node(builder, *id)->insts) {
            const Inst *inst = draft_inst(builder, *value);
            if (!is_slot_access(inst))
                continue;
            Ids *blocks = &definitions[inst->imm];
            if (blocks->count && blocks->items[blocks->count - 1] == *id)
                continue;
            if (inst->op == OP_STORE)
                VEC_PUSH(&renamer->arena, *blocks, *id);
            else
                crosses[inst->imm] = true;
        }
    for (uint32_t slot = 0; slot < slot_count; slot++)
        if (!crosses[slot])
            definitions[slot].count = 0;
    return definitions;
}

static void place_phis(Renamer *renamer, uint32_t slot_count)
{
    const Ids *frontiers = dominance_frontiers(renamer);
    Ids *definitions = find_definitions(renamer, slot_count);
    uint32_t *latest_slot = ARENA_ARRAY(&renamer->arena, uint32_t, renamer->builder->nodes.count);
    renamer->first_phi = renamer->builder->insts.count;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        Ids *pending = &definitions[slot];
        while (pending->count) {
            const Ids *frontier = &frontiers[pending->items[--pending->count]];
            VEC_EACH (join, *frontier) {
                if (latest_slot[*join] == slot + 1)
                    continue;
                latest_slot[*join] = slot + 1;
                draft_phi(renamer->builder, *join, renamer->types[slot]);
                VEC_PUSH(&renamer->arena, renamer->phi_slots, slot);
                VEC_PUSH(&renamer->arena, *pending, *join);
            }
        }
    }
}

static ValueId get(Renamer *renamer, uint32_t slot)
{
    if (renamer->current[slot])
        return renamer->current[slot];
    if (!renamer->initial[slot])
        renamer->initial[slot] = build_undef(renamer->builder, renamer->types[slot]);
    return renamer->initial[slot];
}

static void set(Renamer *renamer, uint32_t slot, ValueId value)
{
    VEC_PUSH(&renamer->arena, renamer->undo, (Undo){slot, renamer->current[slot]});
    renamer->current[slot] = value;
}

static void rename_block(Renamer *renamer, BlockId id)
{
    Builder *builder = renamer->builder;
    const Node *node = draft_node(builder, id);
    VEC_EACH (phi, node->phis)
        if (*phi >= renamer->first_phi)
            set(renamer, renamer->phi_slots.items[*phi - renamer->first_phi], *phi);
    VEC_EACH (value, node->insts) {
        Inst inst = *draft_inst(builder, *value);
        if (!is_slot_access(&inst))
            continue;
        build_at(builder, inst.loc);
        if (inst.op == OP_STORE)
            set(renamer, inst.imm, inst.args[0]);
        draft_replace(builder, *value, get(renamer, inst.imm));
    }
    for (unsigned i = 0; i < block_successor_count(&node->block); i++) {
        BlockId successor = node->block.successors[i];
        uint32_t edge = draft_pred_index(builder, successor, id);
        VEC_EACH (phi, draft_node(builder, successor)->phis)
            if (*phi >= renamer->first_phi) {
                ValueId value = get(renamer, renamer->phi_slots.items[*phi - renamer->first_phi]);
                ((ValueId *)draft_inst(builder, *phi)->incoming)[edge] = value;
            }
    }
}

/* Walks the dominator tree, undoing a block's assignments on the way back up. */
static void rename_all(Renamer *renamer)
{
    const Builder *builder = renamer->builder;
    BlockId *child = ARENA_ARRAY(&renamer->arena, BlockId, builder->nodes.count);
    BlockId *sibling = ARENA_ARRAY(&renamer->arena, BlockId, builder->nodes.count);
    uint32_t *undo_mark = ARENA_ARRAY(&renamer->arena, uint32_t, builder->nodes.count);
    for (uint32_t i = builder->order.count; i-- > 1;) {
        BlockId id = builder->order.items[i], parent = draft_node(builder, id)->idom;
        sibling[id] = child[parent];
        child[parent] = id;
    }
    rename_block(renamer, 0);
    for (BlockId id = 0; id || child[id];) {
        BlockId next = child[id];
        if (next) {
            child[id] = sibling[next];
            undo_mark[next] = renamer->undo.count;
            rename_block(renamer, next);
            id = next;
            continue;
        }
        while (renamer->undo.count > undo_mark[id]) {
            Undo undo = renamer->undo.items[--renamer->undo.count];
            renamer->current[undo.slot] = undo.value;
        }
        id = draft_node(builder, id)->idom;
    }
}

void draft_build_ssa(Builder *builder, const Type *slot_types, uint32_t slot_count)
{
    Renamer renamer = {.builder = builder, .types = slot_types};
    renamer.current = ARENA_ARRAY(&renamer.arena, ValueId, slot_count);
    renamer.initial = ARENA_ARRAY(&renamer.arena, ValueId, slot_count);
    draft_dominators(builder);
    place_phis(&renamer, slot_count);
    rename_all(&renamer);
    arena_free(&renamer.arena);
}
