#include "emulate/plan.h"

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Input *input;
    const bool *known;
    Semantics semantics;
    Slice slice;
    Plan *plan;
    Targets escaped, written, needed;
} Planner;

static bool is_copy(Op op)
{
    return op == OP_COPY || op == OP_ASYNC_COPY || op == OP_GROUP_COPY;
}

/* Targets */

static bool add_targets(Step *step, Targets targets, ObjectId object)
{
    if (object == NO_OBJECT)
        return false;
    ObjectId joined = step->object == NO_OBJECT || step->object == object ? object : MANY_OBJECTS;
    bool changed = joined != step->object || (targets & ~step->targets);
    step->object = joined;
    step->targets |= targets;
    return changed;
}

static bool inherit(Step *steps, ValueId value, ValueId from)
{
    return add_targets(&steps[value], steps[from].targets, steps[from].object);
}

static bool is_address_difference(const Step *steps, const Inst *inst)
{
    return inst->op == OP_SUB && steps[inst->args[0]].object < NO_OBJECT &&
           steps[inst->args[0]].object == steps[inst->args[1]].object;
}

/* A choice between an address and a plain integer may be anything. */
static bool inherit_choice(const Planner *planner, ValueId value, bool settled)
{
    const Inst *insts = planner->kernel->insts.items, *inst = &insts[value];
    Step *steps = planner->plan->steps;
    bool changed = false;
    for (uint32_t i = inst->op == OP_SELECT; i < inst_operand_count(planner->kernel, inst); i++) {
        ValueId from = inst_operands(inst)[i];
        changed |= inherit(steps, value, from);
        if (settled && steps[value].targets && !steps[from].targets && insts[from].op != OP_UNDEF)
            changed |= add_targets(&steps[value], TARGET_FOREIGN, MANY_OBJECTS);
    }
    return changed;
}

static bool propagate_targets(const Planner *planner, ValueId value, bool settled)
{
    const Inst *inst = &planner->kernel->insts.items[value];
    Step *steps = planner->plan->steps, *step = &steps[value];
    if (inst->op == OP_PHI || inst->op == OP_SELECT)
        return inherit_choice(planner, value, settled);
    if (inst->op == OP_OBJECT)
        return add_targets(step, target_of((ObjectId)inst->imm), (ObjectId)inst->imm);
    if (inst->op == OP_PTRADD)
        return inherit(steps, value, inst->args[0]);
    if (inst->type == TYPE_PTR && inst->op == OP_CONST)
        return add_targets(step, inst->imm ? TARGET_FOREIGN : TARGET_NULL, MANY_OBJECTS);
    if (inst->type == TYPE_PTR && inst->op == OP_PARAM) {
        ObjectId object = planner->kernel->params.items[inst->imm].object;
        bool is_null = !planner->input->params[inst->imm] && (!planner->known || planner->known[inst->imm]);
        return is_null ? add_targets(step, TARGET_NULL, MANY_OBJECTS) : add_targets(step, target_of(object), object);
    }
    bool changed = false;
    if (op_flags(inst->op) == OPF_PURE && inst->op < OP_FADD && !op_is_comparison(inst->op) &&
        !is_address_difference(steps, inst))
        for (uint32_t i = 0; i < inst->arg_count; i++)
            changed |= inherit(steps, value, inst->args[i]);
    if (settled && inst->type == TYPE_PTR && inst->op != OP_UNDEF && !step->targets)
        changed |= add_targets(step, TARGET_FOREIGN, MANY_OBJECTS);
    return changed;
}

static void find_targets(Planner *planner)
{
    const Kernel *kernel = planner->kernel;
    Step *steps = planner->plan->steps;
    for (ValueId value = 0; value < kernel->insts.count; value++)
        steps[value].object = NO_OBJECT;
    for (int settled = 0; settled < 2; settled++)
        for (bool changed = true; changed;) {
            changed = false;
            for (ValueId value = 1; value < kernel->insts.count; value++)
                changed |= propagate_targets(planner, value, settled);
        }
    VEC_EACH (inst, kernel->insts) {
        bool stays_pointer = inst->op == OP_PTRADD || inst->op == OP_SELECT || op_is_comparison(inst->op) ||
                             is_copy(inst->op) || inst->op == OP_IMAGE_READ;
        for (uint32_t i = (op_flags(inst->op) & (OPF_READS | OPF_WRITES)) != 0; !stays_pointer && i < inst->arg_count;
             i++)
            planner->escaped |= steps[inst->args[i]].targets;
    }
    for (ValueId value = 1; value < kernel->insts.count; value++)
        if (steps[value].targets & TARGET_FOREIGN)
            steps[value].targets |= planner->escaped | TARGET_NULL;
}

/* Uses of memory and of synchronisation */

static bool may_reach(const Planner *planner, Targets targets, unsigned spaces)
{
    if (targets & TARGET_FOREIGN)
        return true;
    for (ObjectId object = 0; object < planner->kernel->objects.count; object++)
        if ((targets & target_of(object)) && (spaces & SPACE_BIT(planner->kernel->objects.items[object].space)))
            return true;
    return false;
}

static void note_atomic(const Planner *planner, const Inst *inst)
{
    Plan *plan = planner->plan;
    bool global =
        may_reach(planner, plan->steps[inst->args[0]].targets, SPACE_BIT(SPACE_GLOBAL) | SPACE_BIT(SPACE_IMAGE));
    plan->global_atomics |= global;
    plan->narrow_atomics |= inst->scope < (global ? SCOPE_DEVICE : SCOPE_GROUP);
    plan->releases |= inst->order != ORDER_RELAXED;
}

static void count_iterations_around(const Planner *planner, const Inst *inst)
{
    const Kernel *kernel = planner->kernel;
    Plan *plan = planner->plan;
    for (LoopId loop = kernel->blocks.items[inst->block].loop; loop; loop = kernel->loops.items[loop].parent)
        if (!plan->loops[loop].counter)
            plan->loops[loop].counter = ++plan->counter_count;
}

static void find_synchronisation(const Planner *planner)
{
    Plan *plan = planner->plan;
    bool acquires = false;
    VEC_EACH (inst, planner->kernel->insts) {
        bool scoped = inst->op == OP_BARRIER || inst->op == OP_COLLECT;
        if (scoped || inst->op == OP_GROUP_COPY || inst->op == OP_GROUP_WAIT)
            count_iterations_around(planner, inst);
        if (inst->op == OP_ATOMIC)
            note_atomic(planner, inst);
        acquires |= inst->op == OP_ATOMIC || (inst->op == OP_BARRIER && inst->sub);
        plan->incoherent |= (inst->op == OP_LOAD || inst->op == OP_STORE) && inst->scope;
        plan->releases |= inst->op == OP_FENCE;
        plan->orders_threads |= inst->op == OP_NAMED_BARRIER;
        plan->orders_warps |= inst->op == OP_WARP_SYNC || (scoped && inst->scope == SCOPE_WARP && inst->spaces);
        plan->grid_barriers |= scoped && inst->scope == SCOPE_DEVICE;
        plan->group_barriers |= scoped && inst->scope >= SCOPE_GROUP;
    }
    plan->releases &= acquires && planner->slice == SLICE_ALL;
    plan->orders_threads |= plan->releases;
}

static void find_object_uses(Planner *planner)
{
    const Kernel *kernel = planner->kernel;
    Plan *plan = planner->plan;
    Targets read = 0;
    VEC_EACH (inst, kernel->insts) {
        planner->written |= plan->steps[inst_written_address(inst)].targets;
        if (inst->op != OP_ATOMIC)
            read |= plan->steps[inst_read_address(inst)].targets;
        if (inst->op != OP_LOAD && inst->op != OP_STORE && inst->op != OP_ATOMIC)
            continue;
        ObjectId object = plan->steps[inst->args[0]].object;
        if (object < NO_OBJECT && !plan->objects[object].element)
            plan->objects[object].element = inst_access_type(kernel, inst);
    }
    for (ObjectId object = 0; object <= kernel->objects.count; object++) {
        Targets target = object < kernel->objects.count ? target_of(object) : TARGET_FOREIGN;
        plan->objects[object].read = read & target;
        plan->objects[object].written = planner->written & target;
        plan->objects[object].escapes = planner->escaped & target;
    }
}

/* Loops that may wait for another thread */

enum { POLL_PLAIN = 1, POLL_ATOMIC = 2, PLAIN_PATIENCE = 256, ATOMIC_PATIENCE = 2 };

static uint8_t *find_polled_values(const Planner *planner)
{
    const Kernel *kernel = planner->kernel;
    uint8_t *polled = ARENA_ARRAY(planner->arena, uint8_t, kernel->insts.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (ValueId value = 1; value < kernel->insts.count; value++) {
            const Inst *inst = &kernel->insts.items[value];
            unsigned polls = polled[value];
            if (kernel->blocks.items[inst->block].loop &&
                (planner->plan->steps[inst_read_address(inst)].targets & planner->written))
                polls |= inst->op == OP_ATOMIC || (inst->flags & INST_VOLATILE) ? POLL_ATOMIC : POLL_PLAIN;
            for (uint32_t i = 0; i < inst_operand_count(kernel, inst); i++)
                polls |= polled[inst_operands(inst)[i]];
            changed |= polls != polled[value];
            polled[value] = (uint8_t)polls;
        }
    }
    return polled;
}

static void find_loop_uses(const Planner *planner, bool proving)
{
    const Kernel *kernel = planner->kernel;
    if (kernel->loops.count < 2)
        return;
    const uint8_t *polled = proving ? nullptr : find_polled_values(planner);
    VEC_EACH (block, kernel->blocks) {
        if (block->end != END_BRANCH)
            continue;
        unsigned polls = polled ? polled[block->condition] : 0;
        for (LoopId id = block->loop; id; id = kernel->loops.items[id].parent) {
            const Loop *loop = &kernel->loops.items[id];
            LoopUse *use = &planner->plan->loops[id];
            bool exits = !loop_contains(loop, block->successors[0]) || !loop_contains(loop, block->successors[1]);
            use->exits += exits;
            if (polls & POLL_ATOMIC)
                use->patience = ATOMIC_PATIENCE;
            else if (polls && exits && !use->patience)
                use->patience = PLAIN_PATIENCE;
        }
    }
}

/* Values that depend on where objects lie. A proof must hold wherever they do. */

static bool is_integer_address(const Planner *planner, ValueId value)
{
    return planner->plan->steps[value].targets && planner->kernel->insts.items[value].type != TYPE_PTR;
}

static bool compares_layout(const Planner *planner, const Inst *inst)
{
    const Step *a = &planner->plan->steps[inst->args[0]], *b = &planner->plan->steps[inst->args[1]];
    if (!a->targets && !b->targets)
        return false;
    if (planner->kernel->insts.items[inst->args[0]].type != TYPE_PTR)
        return true;
    bool with_null =
        (inst->op == OP_EQ || inst->op == OP_NE) && (a->targets == TARGET_NULL || b->targets == TARGET_NULL);
    return !with_null && (a->object != b->object || a->object >= NO_OBJECT);
}

static bool exposes_layout(const Planner *planner, const Inst *inst)
{
    const Step *steps = planner->plan->steps;
    if (op_is_comparison(inst->op))
        return compares_layout(planner, inst);
    switch (inst->op) {
    case OP_PHI:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_IMAGE_READ: return false;
    case OP_SELECT: return steps[inst->args[0]].targets;
    case OP_BITCAST: return type_is_float(inst->type) && steps[inst->args[0]].targets;
    case OP_TRUNC: return inst->type != TYPE_I32 && steps[inst->args[0]].targets;
    case OP_ADD: return steps[inst->args[0]].targets && steps[inst->args[1]].targets;
    case OP_SUB: return steps[inst->args[1]].targets && !is_address_difference(steps, inst);
    case OP_PTRADD:
    case OP_STORE:
    case OP_FILL: return steps[inst->args[1]].targets;
    default: break;
    }
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (op_flags(inst->op) & (OPF_READS | OPF_WRITES) ? is_integer_address(planner, inst->args[i])
                                                          : steps[inst->args[i]].targets != 0)
            return true;
    return false;
}

static bool tests_unknown_pointer(const Planner *planner, const Inst *inst)
{
    if (!op_is_comparison(inst->op) || !planner->known)
        return false;
    Targets compared = planner->plan->steps[inst->args[0]].targets | planner->plan->steps[inst->args[1]].targets;
    for (uint32_t i = 0; (compared & TARGET_NULL) && i < planner->kernel->params.count; i++) {
        const Param *param = &planner->kernel->params.items[i];
        if (param->type == TYPE_PTR && !planner->known[i] && (compared & target_of(param->object)))
            return true;
    }
    return false;
}

static void hide_layout(const Planner *planner)
{
    for (ValueId value = 1; value < planner->kernel->insts.count; value++) {
        const Inst *inst = &planner->kernel->insts.items[value];
        bool hidden = exposes_layout(planner, inst);
        bool can_hide = op_flags(inst->op) == OPF_PURE || inst->op == OP_STORE || inst->op == OP_ATOMIC;
        planner->plan->steps[value].hidden = hidden;
        if ((hidden && !can_hide) || tests_unknown_pointer(planner, inst))
            planner->plan->unprovable = value;
    }
}

/* The slice */

static bool needs_operand(const Planner *planner, ValueId value, uint32_t index)
{
    const Inst *inst = &planner->kernel->insts.items[value];
    const Step *steps = planner->plan->steps;
    bool needed = steps[value].needed && !steps[value].hidden;
    if (planner->slice == SLICE_ALL)
        return needed || op_flags(inst->op) != OPF_PURE;
    switch (inst->op) {
    case OP_OPAQUE:
    case OP_IMAGE_READ:
    case OP_PRINT: return false;
    case OP_STORE:
    case OP_FILL:
        return index != 1 || planner->slice != SLICE_ADDRESSES || (steps[inst->args[0]].targets & planner->needed);
    case OP_ATOMIC: return index == 0;
    case OP_SHUFFLE:
    case OP_BALLOT:
    case OP_MATCH:
    case OP_WARP_REDUCE: return index != 1 || needed;
    case OP_COLLECT: return needed;
    case OP_ASSERT: return planner->semantics.rules & RULE_BIT(RULE_ASSERTION);
    default: return needed || op_flags(inst->op) != OPF_PURE;
    }
}

static bool widen_slice(Planner *planner, ValueId value)
{
    const Inst *inst = &planner->kernel->insts.items[value];
    Step *steps = planner->plan->steps;
    bool changed = false;
    for (uint32_t i = 0; i < inst_operand_count(planner->kernel, inst); i++) {
        Step *operand = &steps[inst_operands(inst)[i]];
        if (!operand->needed && needs_operand(planner, value, i))
            changed = operand->needed = true;
    }
    bool passes_on =
        is_copy(inst->op) ? steps[inst->args[0]].targets & planner->needed : inst->op == OP_LOAD && steps[value].needed;
    Targets more = passes_on ? steps[inst_read_address(inst)].targets & ~planner->needed : 0;
    planner->needed |= more;
    return changed || more;
}

static void find_slice(Planner *planner)
{
    const Kernel *kernel = planner->kernel;
    Plan *plan = planner->plan;
    planner->needed = planner->slice == SLICE_ADDRESSES ? 0 : ~(Targets)0;
    VEC_EACH (block, kernel->blocks)
        if (block->end == END_BRANCH)
            plan->steps[block->condition].needed = true;
    for (ValueId value = 1; planner->slice == SLICE_ALL && value < kernel->insts.count; value++)
        plan->steps[value].needed |= kernel->insts.items[value].type != TYPE_VOID;
    for (bool changed = true; changed;) {
        changed = false;
        for (ValueId value = kernel->insts.count - 1; value; value--)
            changed |= widen_slice(planner, value);
    }
    plan->steps[0].needed = false;
    for (ObjectId object = 0; object <= kernel->objects.count; object++)
        plan->objects[object].needed =
            planner->needed & (object < kernel->objects.count ? target_of(object) : TARGET_FOREIGN);
}

static StepKind classify(const Planner *planner, ValueId value)
{
    const Inst *inst = &planner->kernel->insts.items[value];
    const Step *steps = planner->plan->steps;
    if (op_flags(inst->op) != OPF_PURE)
        return STEP_EFFECT;
    if (!steps[value].needed || inst->op == OP_NOP)
        return STEP_SKIPPED;
    bool is_special = inst->op == OP_SPECIAL && inst->imm < 3;
    if (inst->op == OP_PHI || (is_special && inst->sub == SPECIAL_LOCAL_ID))
        return STEP_PRESET;
    if (inst->op == OP_UNDEF)
        return STEP_CONSTANT;
    StepKind kind = is_special && inst->sub == SPECIAL_GROUP_ID ? STEP_UNIFORM : STEP_CONSTANT;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        StepKind operand = steps[inst->args[i]].kind;
        if (operand > STEP_UNIFORM)
            return STEP_PURE;
        if (operand > kind)
            kind = operand;
    }
    return kind;
}

/* Preconditions */

static void find_preconditions(const Planner *planner)
{
    const Kernel *kernel = planner->kernel;
    Step *steps = planner->plan->steps;
    bool *early = ARENA_ARRAY(planner->arena, bool, kernel->insts.count);
    bool in_precondition = false;
    for (ValueId value = kernel->insts.count - 1; value; value--) {
        const Inst *inst = &kernel->insts.items[value];
        if (inst->op == OP_ASSUME || inst->op == OP_ASSERT)
            in_precondition = inst->flags & INST_PRECONDITION;
        steps[value].reads_start = in_precondition && inst->op == OP_LOAD && (inst->flags & INST_SPECIFICATION);
    }
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        early[value] = (op_flags(inst->op) == OPF_PURE && inst->op != OP_PHI) || steps[value].reads_start ||
                       (inst->op == OP_ASSUME && (inst->flags & INST_PRECONDITION));
        for (uint32_t i = 0; i < inst->arg_count; i++)
            early[value] &= early[inst->args[i]];
    }
    for (ValueId value = kernel->insts.count - 1; value; value--) {
        const Inst *inst = &kernel->insts.items[value];
        steps[value].precondition |= inst->op == OP_ASSUME && early[value];
        for (uint32_t i = 0; steps[value].precondition && i < inst->arg_count; i++)
            steps[inst->args[i]].precondition = true;
    }
}

Plan *plan_kernel(Arena *arena, const Kernel *kernel, const Input *input, const bool *known, Semantics semantics,
                  Slice slice, bool proving)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    plan->steps = ARENA_ARRAY(arena, Step, kernel->insts.count);
    plan->objects = ARENA_ARRAY(arena, ObjectUse, kernel->objects.count + 1);
    plan->loops = ARENA_ARRAY(arena, LoopUse, kernel->loops.count);
    Planner planner = {arena, kernel, input, known, semantics, slice, .plan = plan};
    find_targets(&planner);
    find_object_uses(&planner);
    find_synchronisation(&planner);
    find_loop_uses(&planner, proving);
    if (proving)
        hide_layout(&planner);
    find_slice(&planner);
    plan->groups_differ = plan->grid_barriers ||
                          ((semantics.rules & RULE_BIT(RULE_RACE)) && !semantics.only_intra_group &&
                           may_reach(&planner, planner.written, ~(SPACE_BIT(SPACE_PRIVATE) | SPACE_BIT(SPACE_SHARED))));
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        plan->steps[value].kind = (uint8_t)classify(&planner, value);
        plan->groups_differ |= plan->steps[value].kind == STEP_UNIFORM;
    }
    find_preconditions(&planner);
    plan_registers(arena, kernel, plan);
    return plan;
}

/* Regions */

bool plan_is_dead_end(const Kernel *kernel, BlockId id)
{
    const Block *block = &kernel->blocks.items[id];
    for (ValueId value = block->first; block->end == END_STOP && value < block->last; value++)
        if (op_flags(kernel->insts.items[value].op) != OPF_PURE)
            return false;
    return block->end == END_STOP;
}

static void add_effects(const Kernel *kernel, const Plan *plan, const Block *block, Region *region)
{
    for (const Inst *inst = &kernel->insts.items[block->first]; inst < &kernel->insts.items[block->last]; inst++) {
        region->stores |= plan->steps[inst_written_address(inst)].targets;
        region->inert &= op_flags(inst->op) == OPF_PURE || inst->op == OP_ANY || inst->op == OP_PRINT;
        region->synchronises |= (op_flags(inst->op) & OPF_COLLECTIVE) || inst->op == OP_ASYNC_COMMIT ||
                                inst->op == OP_ASYNC_WAIT || inst->op == OP_ASYNC_COPY ||
                                (plan->releases && (inst->op == OP_FENCE || inst->op == OP_ATOMIC));
    }
}

static void add_successors(const Kernel *kernel, const Block *block, bool *reached, Region *region)
{
    if (!block_successor_count(block))
        region->join = kernel->blocks.count;
    for (unsigned i = 0; i < block_successor_count(block); i++) {
        BlockId next = block->successors[i];
        if (block->end == END_BRANCH && plan_is_dead_end(kernel, next))
            continue;
        reached[next] = true;
        if (next > region->join)
            region->join = next;
    }
}

Region plan_region(Arena *arena, const Kernel *kernel, const Plan *plan, BlockId branch)
{
    const Block *blocks = kernel->blocks.items;
    bool *reached = ARENA_ARRAY(arena, bool, kernel->blocks.count);
    Region region = {.join = branch + 1, .inert = true};
    add_successors(kernel, &blocks[branch], reached, &region);
    for (BlockId id = branch + 1; id < region.join; id++) {
        if (!reached[id])
            continue;
        const Loop *loop = &kernel->loops.items[blocks[id].loop];
        bool repeats_branch = blocks[id].loop && loop->latch == id && loop->header <= branch;
        for (BlockId part = repeats_branch ? loop->header : id; part <= id; part++) {
            add_effects(kernel, plan, &blocks[part], &region);
            add_successors(kernel, &blocks[part], reached, &region);
        }
    }
    return region;
}

bool plan_leads_to(Arena *arena, const Kernel *kernel, BlockId from, BlockId to)
{
    bool *reached = ARENA_ARRAY(arena, bool, kernel->blocks.count);
    reached[from] = true;
    for (BlockId id = from; id < to; id++)
        for (unsigned i = 0; reached[id] && i < block_successor_count(&kernel->blocks.items[id]); i++) {
            BlockId next = kernel->blocks.items[id].successors[i];
            const Loop *loop = &kernel->loops.items[kernel->blocks.items[id].loop];
            reached[next] = true;
            if (next <= id && loop->header <= from) /* round the loop, and out by any exit */
                for (BlockId part = loop->header; part < id; part++)
                    for (unsigned k = 0; k < block_successor_count(&kernel->blocks.items[part]); k++)
                        reached[kernel->blocks.items[part].successors[k]] = true;
        }
    return reached[to];
}
