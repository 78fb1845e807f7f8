/* Linear-scan register allocation. Each lane has its own place in the code, but sees only its own column of the
 * registers, so lifetimes in block order hold for every lane. They hold as well for a lane that takes both sides of a
 * branch, one after the other. */
#include "emulate/plan.h"

typedef struct {
    uint32_t start, end;
    ValueId next_starting, next_ending;
} Lifetime;

typedef struct {
    const Kernel *kernel;
    Plan *plan;
    Lifetime *lifetimes;
    VEC(uint32_t) free_slots;
} Allocator;

/* Positions count the instructions and the end of each block. */
static uint32_t position_of(const Kernel *kernel, ValueId value)
{
    return value + kernel->insts.items[value].block;
}

static uint32_t position_of_end(const Kernel *kernel, BlockId block)
{
    return kernel->blocks.items[block].last + block;
}

/* The outermost loop that holds `inside` but not `outside`, or nullptr. */
static const Loop *loop_between(const Kernel *kernel, BlockId inside, BlockId outside)
{
    const Loop *found = nullptr;
    for (LoopId id = kernel->blocks.items[inside].loop; id && !loop_contains(&kernel->loops.items[id], outside);
         id = kernel->loops.items[id].parent)
        found = &kernel->loops.items[id];
    return found;
}

static void cover(Lifetime *lifetime, uint32_t position)
{
    if (position < lifetime->start)
        lifetime->start = position;
    if (position > lifetime->end)
        lifetime->end = position;
}

static void note_use(const Allocator *allocator, ValueId value, BlockId block, uint32_t position)
{
    const Kernel *kernel = allocator->kernel;
    const Loop *loop = loop_between(kernel, block, kernel->insts.items[value].block);
    cover(&allocator->lifetimes[value], loop ? position_of_end(kernel, loop->latch) : position);
}

static void note_phi(const Allocator *allocator, ValueId value)
{
    const Kernel *kernel = allocator->kernel;
    const Inst *inst = &kernel->insts.items[value];
    const Block *block = &kernel->blocks.items[inst->block];
    for (uint32_t i = 0; i < block->preds.count; i++) {
        BlockId pred = block->preds.items[i];
        const Loop *left = loop_between(kernel, pred, inst->block);
        note_use(allocator, inst->incoming[i], pred, position_of_end(kernel, pred));
        cover(&allocator->lifetimes[value], position_of_end(kernel, pred));
        if (left)
            cover(&allocator->lifetimes[value], kernel->blocks.items[left->header].first + left->header);
    }
}

static void find_lifetimes(const Allocator *allocator)
{
    const Kernel *kernel = allocator->kernel;
    for (ValueId value = 0; value < kernel->insts.count; value++)
        allocator->lifetimes[value] = (Lifetime){position_of(kernel, value), position_of(kernel, value), 0, 0};
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        if (allocator->plan->steps[value].kind == STEP_SKIPPED)
            continue;
        if (inst->op == OP_PHI)
            note_phi(allocator, value);
        for (uint32_t i = 0; i < inst->arg_count; i++)
            note_use(allocator, inst->args[i], inst->block, position_of(kernel, value));
    }
    for (BlockId block = 0; block < kernel->blocks.count; block++)
        if (kernel->blocks.items[block].end == END_BRANCH)
            note_use(allocator, kernel->blocks.items[block].condition, block, position_of_end(kernel, block));
}

static uint32_t take_slot(Allocator *allocator)
{
    if (allocator->free_slots.count)
        return allocator->free_slots.items[--allocator->free_slots.count];
    return allocator->plan->register_count++;
}

static bool takes_sibling(const Kernel *kernel, const Inst *inst)
{
    if (inst->op != OP_PHI || inst_operand_count(kernel, inst) != 2)
        return false;
    const Inst *incoming = &kernel->insts.items[inst->incoming[1]];
    return incoming->op == OP_PHI && incoming->block == inst->block;
}

/* Gives a register to the values that have one to themselves; false for the others. */
static bool assign_fixed(Plan *plan, const Inst *inst, Step *step)
{
    if (!step->needed || step->kind == STEP_SKIPPED)
        return true;
    if (step->kind <= STEP_UNIFORM) {
        plan->is_uniform[plan->register_count] = true;
        step->slot = plan->register_count++;
    } else if (inst->op == OP_SPECIAL) {
        step->slot = REGISTER_LOCAL_ID + (uint32_t)inst->imm;
    }
    return step->slot;
}

void plan_registers(Arena *arena, const Kernel *kernel, Plan *plan)
{
    uint32_t positions = kernel->insts.count + kernel->blocks.count + 1;
    Allocator allocator = {kernel, plan, .lifetimes = ARENA_ARRAY(arena, Lifetime, kernel->insts.count)};
    ValueId *starting = ARENA_ARRAY(arena, ValueId, positions), *ending = ARENA_ARRAY(arena, ValueId, positions);
    plan->is_uniform = ARENA_ARRAY(arena, bool, REGISTER_FIRST_FREE + 2 * kernel->insts.count);
    plan->is_uniform[REGISTER_UNKNOWN] = true;
    plan->register_count = REGISTER_FIRST_FREE;
    find_lifetimes(&allocator);
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        Lifetime *lifetime = &allocator.lifetimes[value];
        if (assign_fixed(plan, &kernel->insts.items[value], &plan->steps[value]))
            continue;
        lifetime->next_starting = starting[lifetime->start];
        lifetime->next_ending = ending[lifetime->end];
        starting[lifetime->start] = ending[lifetime->end] = value;
    }
    for (uint32_t position = 0; position < positions; position++) {
        for (ValueId value = starting[position]; value; value = allocator.lifetimes[value].next_starting) {
            plan->steps[value].slot = take_slot(&allocator);
            if (takes_sibling(kernel, &kernel->insts.items[value]))
                plan->steps[value].staging = take_slot(&allocator);
        }
        for (ValueId value = ending[position]; value; value = allocator.lifetimes[value].next_ending) {
            VEC_PUSH(arena, allocator.free_slots, plan->steps[value].slot);
            if (plan->steps[value].staging)
                VEC_PUSH(arena, allocator.free_slots, plan->steps[value].staging);
        }
    }
}
