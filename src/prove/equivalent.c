/* Blocks that run exactly when an earlier one does, so that a guard is restored where paths meet. */
#include "prove/slice.h"

static BlockId common_dominator(const BlockId *dominator, BlockId a, BlockId b)
{
    while (a != b) {
        if (a > b)
            a = dominator[a];
        else
            b = dominator[b];
    }
    return a;
}

/* Whether every path from `from` comes to `to`. A loop is taken to end. */
static bool always_reaches(const Kernel *kernel, BlockId from, BlockId to, BlockId *reached_for)
{
    reached_for[from] = to;
    for (BlockId id = from; id < to; id++) {
        const Block *block = &kernel->blocks.items[id];
        if (reached_for[id] != to)
            continue;
        if (!block_successor_count(block))
            return false;
        for (uint32_t i = 0; i < block_successor_count(block); i++) {
            if (block->successors[i] > to)
                return false;
            reached_for[block->successors[i]] = to;
        }
    }
    return true;
}

BlockId *find_equivalent_blocks(Arena *arena, const Kernel *kernel)
{
    uint32_t count = kernel->blocks.count;
    BlockId *follows = ARENA_ARRAY(arena, BlockId, count), *dominator = ARENA_ARRAY(arena, BlockId, count);
    BlockId *reached_for = ARENA_ARRAY(arena, BlockId, count);
    for (BlockId id = 1; id < count; id++) {
        const Block *block = &kernel->blocks.items[id];
        BlockId above = block->preds.items[0];
        VEC_EACH (pred, block->preds)
            if (*pred < id)
                above = common_dominator(dominator, above, *pred);
        dominator[id] = above;
        if (block->loop && kernel->loops.items[block->loop].header == id)
            continue;
        while (kernel->blocks.items[above].loop != block->loop && above)
            above = dominator[above];
        if (kernel->blocks.items[above].loop == block->loop && always_reaches(kernel, above, id, reached_for))
            follows[id] = above + 1;
    }
    return follows;
}
