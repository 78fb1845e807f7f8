/* Which counts depend on data that was made up. */
#include "advise/profile.h"
#include "emulate/plan.h"

typedef struct {
    Arena *arena;
    const Workload *workload;
    const Plan *plan;
    Targets objects; /* that may hold made-up data */
    bool *values;
    bool *controlled; /* blocks that run or not as such data says */
    bool *joins;      /* blocks whose phis choose by it */
    bool *followed;   /* branches on it that have been dealt with */
} Tracer;

static bool has_made_up_operand(const Tracer *tracer, const Inst *inst)
{
    for (uint32_t i = 0; i < inst_operand_count(tracer->workload->kernel, inst); i++)
        if (tracer->values[inst_operands(inst)[i]])
            return true;
    return false;
}

static bool trace_value(Tracer *tracer, ValueId value)
{
    const Inst *inst = &tracer->workload->kernel->insts.items[value];
    const Step *steps = tracer->plan->steps;
    ValueId source = inst->op == OP_IMAGE_READ ? inst->args[0] : inst_read_address(inst);
    bool made_up = has_made_up_operand(tracer, inst) || inst->op == OP_ANY || inst->op == OP_OPAQUE ||
                   (inst->op == OP_PARAM && tracer->workload->made_up_params[inst->imm]) ||
                   (inst->op == OP_PHI && tracer->joins[inst->block]) || (steps[source].targets & tracer->objects);
    Targets before = tracer->objects;
    if ((op_flags(inst->op) & OPF_WRITES) && (made_up || tracer->controlled[inst->block]))
        tracer->objects |= steps[inst->args[0]].targets;
    bool changed = made_up > tracer->values[value] || before != tracer->objects;
    tracer->values[value] |= made_up;
    return changed;
}

static bool trace_branch(Tracer *tracer, BlockId id)
{
    const Kernel *kernel = tracer->workload->kernel;
    const Block *block = &kernel->blocks.items[id];
    if (block->end != END_BRANCH || !tracer->values[block->condition] || tracer->followed[id])
        return false;
    tracer->followed[id] = true;
    BlockId join = plan_region(tracer->arena, kernel, tracer->plan, id).join, first = id + 1;
    for (LoopId loop = block->loop; loop && kernel->loops.items[loop].latch < join;
         loop = kernel->loops.items[loop].parent)
        first = kernel->loops.items[loop].header;
    for (BlockId inside = first; inside < join; inside++)
        tracer->controlled[inside] = tracer->joins[inside] = true;
    tracer->joins[join] = true;
    return true;
}

static Targets made_up_objects(const Workload *workload)
{
    Targets objects = TARGET_FOREIGN;
    for (ObjectId id = 0; id < workload->kernel->objects.count; id++) {
        const Object *object = &workload->kernel->objects.items[id];
        if (object->space >= SPACE_GLOBAL && !object->initial && !workload->buffers[id].contents)
            objects |= target_of(id);
    }
    return objects;
}

Dependence dependence_on_data(Arena *arena, const Workload *workload)
{
    const Kernel *kernel = workload->kernel;
    Tracer tracer = {arena,
                     workload,
                     plan_kernel(arena, kernel, workload->input, nullptr, (Semantics){}, SLICE_ALL, false),
                     made_up_objects(workload),
                     ARENA_ARRAY(arena, bool, kernel->insts.count),
                     ARENA_ARRAY(arena, bool, kernel->blocks.count),
                     ARENA_ARRAY(arena, bool, kernel->blocks.count + 1),
                     ARENA_ARRAY(arena, bool, kernel->blocks.count)};
    for (bool changed = true; changed;) {
        changed = false;
        for (ValueId value = 1; value < kernel->insts.count; value++)
            changed |= trace_value(&tracer, value);
        for (BlockId block = 0; block < kernel->blocks.count; block++)
            changed |= trace_branch(&tracer, block);
    }
    Dependence dependence = {ARENA_ARRAY(arena, bool, kernel->insts.count), tracer.followed};
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        dependence.accesses[value] =
            tracer.controlled[inst->block] ||
            (inst->op == OP_STORE ? tracer.values[inst->args[0]] : has_made_up_operand(&tracer, inst));
    }
    for (BlockId block = 0; block < kernel->blocks.count; block++)
        dependence.branches[block] |= tracer.controlled[block];
    return dependence;
}
