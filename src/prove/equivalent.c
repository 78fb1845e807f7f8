/* Blocks that run exactly when an earlier one does, so that a guard is restored where paths meet. */
#include "prove/slice.h"

typedef struct {
    const Kernel *kernel;
    BlockId *leads_to; /* a later block that every path from this one comes to, or 0 */
    BlockId *reached_for, *stack;
} Paths;

/* Whether every path from `from` comes to `to`. A loop is taken to end. The later successor is followed first, as it
 * is the likelier to miss. */
static bool always_reaches(const Paths *paths, BlockId from, BlockId to)
{
    uint32_t depth = 0;
    for (paths->stack[depth++] = from; depth;) {
        BlockId id = paths->stack[--depth];
        const Block *block = &paths->kernel->blocks.items[id];
        const BlockId *next = paths->leads_to[id] ? &paths->leads_to[id] : block->successors;
        uint32_t count = paths->leads_to[id] ? 1 : block_successor_count(block);
        if (!count)
            return false;
        for (uint32_t i = 0; i < count; i++) {
            BlockId target = next[i ^ (count == 2 && next[0] > next[1])];
            if (target > to)
                return false;
            if (target > id && target < to && paths->reached_for[target] != to) {
                paths->reached_for[target] = to;
                paths->stack[depth++] = target;
            }
        }
    }
    return true;
}

BlockId *find_equivalent_blocks(Arena *arena, const Kernel *kernel)
{
    uint32_t count = kernel->blocks.count;
    BlockId *follows = ARENA_ARRAY(arena, BlockId, count), *dominator = kernel_dominators(arena, kernel);
    Paths paths = {kernel, ARENA_ARRAY(arena, BlockId, count), ARENA_ARRAY(arena, BlockId, count),
                   ARENA_ARRAY(arena, BlockId, count)};
    for (BlockId id = 1; id < count; id++) {
        const Block *block = &kernel->blocks.items[id];
        BlockId above = dominator[id];
        if (block->loop && kernel->loops.items[block->loop].header == id)
            continue;
        while (kernel->blocks.items[above].loop != block->loop && above)
            above = dominator[above];
        if (kernel->blocks.items[above].loop == block->loop && always_reaches(&paths, above, id)) {
            follows[id] = above + 1;
            paths.leads_to[above] = id;
        }
    }
    return follows;
}
