#include "advise/separations.h"

#include "base/table.h"

enum { MOST_WORK = 1 << 21, SET_BITS = 32 };

/* Time counts the synchronisations that have been passed, from 1. */
typedef struct {
    uint32_t lane, time;
} Visit;

/* Of the accesses that start at one byte. The two reads are by different threads. */
typedef struct {
    Visit write, reads[2];
} Cell;

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const BarrierSet *sets;
    uint32_t now, passed[SET_BITS], passed_other; /* the time just after each was last passed */
    uint32_t noted;                               /* the time of the last conflict since then */
    Table cells, known;
    Separations separations;
} Watch;

static void note_conflict(Watch *watch, Visit earlier, uint32_t lane)
{
    if (!earlier.time || earlier.lane == lane || earlier.time < watch->passed_other || earlier.time == watch->noted)
        return;
    watch->noted = earlier.time;
    BarrierSet between = 0;
    for (unsigned bit = 0; bit < SET_BITS; bit++)
        between |= (BarrierSet)(watch->passed[bit] > earlier.time) << bit;
    if (between && !table_get(&watch->known, between).number) {
        table_put(watch->arena, &watch->known, between, (Word){.number = 1});
        VEC_PUSH(watch->arena, watch->separations, between);
    }
}

static void on_access(void *context, const ObservedAccess *access)
{
    Watch *watch = context;
    const Inst *inst = &watch->kernel->insts.items[access->inst];
    if ((inst->op != OP_LOAD && inst->op != OP_STORE) || (inst->flags & INST_SPECIFICATION) ||
        access->object == UINT32_MAX || watch->kernel->objects.items[access->object].space == SPACE_PRIVATE)
        return;
    uint64_t key = mix_pair(access->object, (uint64_t)access->offset);
    Cell *cell = table_get(&watch->cells, key).pointer;
    if (!cell)
        table_put(watch->arena, &watch->cells, key, (Word){.pointer = cell = ARENA_NEW(watch->arena, Cell)});
    Visit visit = {access->lane, watch->now};
    note_conflict(watch, cell->write, access->lane);
    if (inst->op == OP_STORE) {
        note_conflict(watch, cell->reads[cell->reads[0].lane == access->lane], access->lane);
        cell->write = visit;
    } else {
        cell->reads[1] = cell->reads[cell->reads[0].lane == access->lane];
        cell->reads[0] = visit;
    }
}

static bool may_order_memory(const Inst *inst)
{
    bool only_exchanges = inst->op >= OP_SHUFFLE && inst->op <= OP_WARP_REDUCE;
    return inst->order != ORDER_RELAXED || ((op_flags(inst->op) & OPF_COLLECTIVE) && !only_exchanges);
}

static void on_step(void *context, const ObservedStep *step)
{
    Watch *watch = context;
    BarrierSet set = watch->sets[step->inst];
    if (!set && !may_order_memory(&watch->kernel->insts.items[step->inst]))
        return;
    *(set ? &watch->passed[__builtin_ctz(set)] : &watch->passed_other) = ++watch->now;
    watch->noted = 0;
}

Separations separations_find(Arena *arena, const Workload *workload, const BarrierSet *sets)
{
    Watch watch = {arena, workload->kernel, sets, .now = 1};
    Input input = *workload->input;
    VEC_PUSH(arena, input.groups, (Thread){});
    RunOptions options = {.budget = MOST_WORK,
                          .buffers = workload->buffers,
                          .observer = &(Observer){&watch, on_access, on_step, nullptr}};
    return emulate(arena, workload->kernel, &input, &options).end == RUN_EXCLUDED ? (Separations){} : watch.separations;
}

bool separations_allow(const Separations *separations, BarrierSet removed)
{
    VEC_EACH (set, *separations)
        if (!(*set & ~removed))
            return false;
    return true;
}
