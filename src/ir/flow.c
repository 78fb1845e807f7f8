/* Edges, block order and dominators of a draft. */
#include <assert.h>

#include "ir/draft.h"

uint32_t draft_pred_index(const Builder *builder, BlockId block, BlockId pred)
{
    const Block *target = &draft_node(builder, block)->block;
    uint32_t index = target->preds.count - 1;
    while (target->preds.items[index] != pred) {
        assert(index > 0);
        index--;
    }
    return index;
}

/* The last predecessor takes the place of the one that goes. */
void draft_remove_pred(Builder *builder, BlockId block, uint32_t index)
{
    Node *node = draft_node(builder, block);
    uint32_t last = --node->block.preds.count;
    node->block.preds.items[index] = node->block.preds.items[last];
    VEC_EACH (phi, node->phis) {
        ValueId *incoming = (ValueId *)draft_inst(builder, *phi)->incoming;
        if (incoming)
            incoming[index] = incoming[last];
    }
}

/* Visits the false side of a branch first, so that the reverse of this order follows the source. */
static Ids postorder(Builder *builder, Arena *temporary)
{
    uint8_t *visits = ARENA_ARRAY(temporary, uint8_t, builder->nodes.count);
    Ids stack = {}, finished = {};
    VEC_PUSH(temporary, stack, 0);
    visits[0] = 1;
    while (stack.count) {
        BlockId top = stack.items[stack.count - 1];
        const Block *block = &draft_node(builder, top)->block;
        unsigned count = block_successor_count(block), taken = visits[top]++;
        if (taken > count) {
            VEC_PUSH(temporary, finished, top);
            stack.count--;
        } else if (!visits[block->successors[count - taken]]) {
            visits[block->successors[count - taken]] = 1;
            VEC_PUSH(temporary, stack, block->successors[count - taken]);
        }
    }
    return finished;
}

void draft_order(Builder *builder)
{
    Arena temporary = {};
    Ids finished = postorder(builder, &temporary);
    VEC_EACH (node, builder->nodes)
        node->rank = UNREACHED;
    builder->order.count = 0;
    for (uint32_t i = finished.count; i-- > 0;) {
        draft_node(builder, finished.items[i])->rank = builder->order.count;
        VEC_PUSH(builder->scratch, builder->order, finished.items[i]);
    }
    VEC_EACH (id, builder->order) {
        const Block *block = &draft_node(builder, *id)->block;
        for (uint32_t i = block->preds.count; i-- > 0;)
            if (draft_node(builder, block->preds.items[i])->rank == UNREACHED)
                draft_remove_pred(builder, *id, i);
    }
    arena_free(&temporary);
}

BlockId draft_common_dominator(const Builder *builder, BlockId a, BlockId b)
{
    while (a != b) {
        if (draft_node(builder, a)->rank > draft_node(builder, b)->rank)
            a = draft_node(builder, a)->idom;
        else
            b = draft_node(builder, b)->idom;
    }
    return a;
}

/* The iterative algorithm of Cooper, Harvey and Kennedy. */
void draft_dominators(Builder *builder)
{
    VEC_EACH (id, builder->order)
        draft_node(builder, *id)->idom = *id ? UNREACHED : 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < builder->order.count; i++) {
            Node *node = draft_node(builder, builder->order.items[i]);
            BlockId idom = UNREACHED;
            for (uint32_t p = node->block.preds.count; p-- > 0;) {
                BlockId pred = node->block.preds.items[p];
                if (draft_node(builder, pred)->idom != UNREACHED)
                    idom = idom == UNREACHED ? pred : draft_common_dominator(builder, idom, pred);
            }
            changed |= node->idom != idom;
            node->idom = idom;
        }
    }
}
