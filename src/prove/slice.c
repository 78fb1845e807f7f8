#include "prove/slice.h"

typedef struct {
    const Kernel *kernel;
    Slice slice;
    unsigned rules;
    SliceGoal goal;
    ObjectSet private_objects;
    ObjectSet recalled, indexing; /* a load whose value is used may read it; used for an index */
    bool *block_needed;
    bool changed;
} Slicer;

bool inst_synchronises(const Inst *inst)
{
    switch (inst->op) {
    case OP_ATOMIC: return inst->order != ORDER_RELAXED;
    case OP_BARRIER: return inst->scope != SCOPE_GROUP;
    case OP_FENCE:
    case OP_WARP_SYNC:
    case OP_NAMED_BARRIER:
    case OP_ASYNC_WAIT:
    case OP_GROUP_WAIT: return true;
    default: return false;
    }
}

static ObjectSet targets_of(const Slicer *slicer, const Inst *inst)
{
    const Kernel *kernel = slicer->kernel;
    const ObjectSet *targets = slicer->slice.targets;
    if (inst->type != TYPE_PTR)
        return 0;
    switch (inst->op) {
    case OP_OBJECT: return OBJECT_BIT(inst->imm);
    case OP_PARAM: return OBJECT_BIT(kernel->params.items[inst->imm].object);
    case OP_CONST: return OBJECTS_NULL;
    case OP_UNDEF: return OBJECTS_NULL;
    case OP_PTRADD: return targets[inst->args[0]];
    case OP_SELECT: return targets[inst->args[1]] | targets[inst->args[2]];
    case OP_PHI: {
        ObjectSet all = 0;
        for (uint32_t i = 0; i < inst_operand_count(kernel, inst); i++)
            all |= targets[inst->incoming[i]];
        return all;
    }
    default: return OBJECTS_ANY;
    }
}

static void find_targets(Slicer *slicer)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (ValueId v = 1; v < slicer->kernel->insts.count; v++) {
            ObjectSet targets = targets_of(slicer, &slicer->kernel->insts.items[v]);
            changed |= targets != slicer->slice.targets[v];
            slicer->slice.targets[v] = targets;
        }
    }
}

static ObjectSet targets_of_tested(const Slicer *slicer, ValueId value)
{
    const Inst *inst = &slicer->kernel->insts.items[value];
    return slicer->slice.targets[inst->op == OP_BITCAST ? inst->args[0] : value];
}

/* The objects whose addresses are stored or made into numbers. */
static ObjectSet find_escaped(const Slicer *slicer)
{
    ObjectSet escaped = 0;
    VEC_EACH (inst, slicer->kernel->insts) {
        ObjectSet targets = inst->op == OP_STORE || inst->op == OP_BITCAST
                                ? slicer->slice.targets[inst->args[inst->op == OP_STORE]]
                                : 0;
        escaped |= targets == OBJECTS_ANY ? 0 : targets;
    }
    return escaped;
}

/* Returns the objects of the params that may be null. A test of an untraced pointer counts for all the `escaped`. */
static ObjectSet find_nullable(Slicer *slicer, ObjectSet escaped)
{
    const Kernel *kernel = slicer->kernel;
    ObjectSet tested = 0, nullable = 0;
    VEC_EACH (inst, kernel->insts) {
        for (int side = 0; op_is_comparison(inst->op) && side < 2; side++) {
            const Inst *other = &kernel->insts.items[inst->args[!side]];
            ObjectSet targets = targets_of_tested(slicer, inst->args[side]);
            /* A pointer that may also be a literal null is tested for that. */
            if (other->op == OP_CONST && other->imm <= 1 && (targets == OBJECTS_ANY || !(targets & OBJECTS_NULL)))
                tested |= targets == OBJECTS_ANY ? escaped : targets;
        }
    }
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        slicer->slice.nullable[i] = param->type == TYPE_PTR && (tested & OBJECT_BIT(param->object)) &&
                                    kernel->objects.items[param->object].space != SPACE_SHARED;
        nullable |= slicer->slice.nullable[i] ? OBJECT_BIT(param->object) : 0;
    }
    return nullable;
}

static void find_signedness(Arena *arena, Slicer *slicer)
{
    const Kernel *kernel = slicer->kernel;
    int32_t *votes = ARENA_ARRAY(arena, int32_t, kernel->insts.count);
    for (ValueId v = kernel->insts.count; v-- > 1;) {
        const Inst *inst = &kernel->insts.items[v];
        int32_t vote = (votes[v] > 0) - (votes[v] < 0);
        slicer->slice.reads_unsigned[v] = vote > 0;
        switch (inst->op) {
        case OP_ULT:
        case OP_ULE: vote = 8; break;
        case OP_SLT:
        case OP_SLE: vote = -8; break;
        case OP_ZEXT:
        case OP_UDIV:
        case OP_UREM:
        case OP_LSHR:
        case OP_UMIN:
        case OP_UMAX: vote = 2; break;
        case OP_SEXT:
        case OP_SDIV:
        case OP_SREM:
        case OP_ASHR:
        case OP_SMIN:
        case OP_SMAX: vote = -2; break;
        default: break;
        }
        for (uint32_t i = 0; i < inst_operand_count(kernel, inst); i++)
            votes[inst_operands(inst)[i]] += vote;
    }
}

static void find_effects(Slicer *slicer)
{
    const Kernel *kernel = slicer->kernel;
    VEC_EACH (inst, kernel->insts) {
        LoopEffects *effects = &slicer->slice.loops[kernel->blocks.items[inst->block].loop];
        effects->written |= slicer->slice.targets[inst_written_address(inst)];
        effects->meets |= inst->op == OP_BARRIER || inst->op == OP_WARP_SYNC || inst->op == OP_NAMED_BARRIER;
        effects->synchronises |= inst_synchronises(inst);
        effects->copies_async |= inst->op >= OP_ASYNC_COPY && inst->op <= OP_GROUP_WAIT;
    }
    for (LoopId id = kernel->loops.count; id-- > 1;) {
        LoopEffects *inner = &slicer->slice.loops[id], *outer = &slicer->slice.loops[kernel->loops.items[id].parent];
        outer->written |= inner->written;
        outer->meets |= inner->meets;
        outer->synchronises |= inner->synchronises;
        outer->copies_async |= inner->copies_async;
    }
}

static void need(Slicer *slicer, ValueId value, Need level)
{
    if (value && slicer->slice.need[value] < level) {
        slicer->slice.need[value] = (uint8_t)level;
        slicer->block_needed[slicer->kernel->insts.items[value].block] = true;
        slicer->changed = true;
    }
}

static void use(Slicer *slicer, ValueId value, Need level)
{
    if (!value || slicer->slice.used[value] >= level)
        return;
    slicer->slice.used[value] = (uint8_t)level;
    slicer->changed = true;
    need(slicer, value, level);
}

/* What an instruction is needed for in itself. `watched` are the objects whose reads have obligations. */
static Need own_need(const Slicer *slicer, const Inst *inst, ObjectSet watched)
{
    if (inst->op == OP_ASSUME)
        return NEED_INDEX;
    ObjectSet read = slicer->slice.targets[inst_read_address(inst)];
    ObjectSet written = slicer->slice.targets[inst_written_address(inst)];
    if (slicer->goal == SLICE_ASSUMPTIONS)
        return NEED_NONE;
    if (inst->op == OP_ASSERT)
        return slicer->rules & RULE_BIT(RULE_ASSERTION) ? NEED_EXACT : NEED_NONE;
    if ((op_flags(inst->op) & OPF_COLLECTIVE) || inst_synchronises(inst) || inst->op == OP_ASYNC_COMMIT ||
        inst->op == OP_UNSUPPORTED)
        return NEED_EXACT;
    return ((read | written) & watched) && !(inst->flags & INST_SPECIFICATION) ? NEED_EXACT : NEED_NONE;
}

/* How much the data operand of an access or a collective matters. */
static Need data_need(const Slicer *slicer, ValueId v)
{
    const Inst *inst = &slicer->kernel->insts.items[v];
    if (inst->op != OP_STORE && inst->op != OP_FILL)
        return slicer->slice.used[v];
    ObjectSet written = slicer->slice.targets[inst->args[0]];
    if (written & slicer->indexing)
        return NEED_INDEX;
    bool compared = slicer->goal == SLICE_VALUES && (written & ~slicer->private_objects);
    return compared || (written & slicer->recalled) ? NEED_EXACT : NEED_NONE;
}

static bool is_data_operand(const Inst *inst, uint32_t i)
{
    switch (inst->op) {
    case OP_ATOMIC: return i > 0;
    case OP_COLLECT: return true;
    case OP_STORE:
    case OP_FILL:
    case OP_SHUFFLE:
    case OP_BALLOT:
    case OP_MATCH:
    case OP_WARP_REDUCE: return i == 1;
    default: return false;
    }
}

static void need_operands(Slicer *slicer, ValueId v)
{
    const Inst *inst = &slicer->kernel->insts.items[v];
    Need level = op_flags(inst->op) & (OPF_READS | OPF_WRITES) ? NEED_INDEX : slicer->slice.need[v];
    /* Integers that come from floats are unknown anyway, so no size limit would help them. */
    if (type_is_float(inst->type) && !(op_flags(inst->op) & OPF_READS))
        level = NEED_EXACT;
    for (uint32_t i = 0; i < inst_operand_count(slicer->kernel, inst); i++)
        use(slicer, inst_operands(inst)[i], is_data_operand(inst, i) ? data_need(slicer, v) : level);
    ObjectSet read = inst->op == OP_LOAD ? slicer->slice.targets[inst->args[0]] : 0;
    ObjectSet recalled = slicer->recalled | (slicer->slice.used[v] ? read : 0);
    ObjectSet indexing =
        slicer->indexing | (slicer->slice.used[v] == NEED_INDEX && !type_is_float(inst->type) ? read : 0);
    slicer->changed |= recalled != slicer->recalled || indexing != slicer->indexing;
    slicer->recalled = recalled;
    slicer->indexing = indexing;
}

static bool has_needed_phi(const Slicer *slicer, BlockId id)
{
    const Block *block = &slicer->kernel->blocks.items[id];
    for (ValueId v = block->first; v < block->last && slicer->kernel->insts.items[v].op == OP_PHI; v++)
        if (slicer->slice.need[v])
            return true;
    return false;
}

static bool enters_loop(const Kernel *kernel, BlockId id)
{
    const Block *block = &kernel->blocks.items[id];
    LoopId loop = block->end == END_JUMP ? kernel->blocks.items[block->successors[0]].loop : 0;
    return loop && kernel->loops.items[loop].header == block->successors[0] && block->successors[0] > id;
}

/* The block that every path from `from` comes to, if nothing needed lies before it. Else SKIP_NOTHING. */
static BlockId find_skip(const Slicer *slicer, BlockId from)
{
    const Kernel *kernel = slicer->kernel;
    BlockId reach = from + 1, cover = from;
    bool returns = false;
    if (enters_loop(kernel, from))
        cover = kernel->loops.items[kernel->blocks.items[kernel->blocks.items[from].successors[0]].loop].latch;
    for (BlockId id = from; id < kernel->blocks.count && (id < reach || id <= cover || returns); id++) {
        const Block *block = &kernel->blocks.items[id];
        const Loop *loop = &kernel->loops.items[block->loop];
        if ((id > from && slicer->block_needed[id]) || (block->loop && id == loop->latch && loop->header <= from))
            return SKIP_NOTHING;
        if (block->loop && id == loop->header && id > from && loop->latch > cover)
            cover = loop->latch;
        returns |= block->end == END_RETURN;
        for (uint32_t i = 0; i < block_successor_count(block); i++)
            reach = block->successors[i] > reach ? block->successors[i] : reach;
    }
    if (returns)
        return SKIP_ALL;
    return reach <= cover || has_needed_phi(slicer, reach) ? SKIP_NOTHING : reach;
}

/* A block inside a part that is skipped decides nothing. */
static void need_branches(Slicer *slicer)
{
    const Kernel *kernel = slicer->kernel;
    BlockId *skip_to = slicer->slice.skip_to;
    for (BlockId id = 0; id < kernel->blocks.count; id++) {
        const Block *block = &kernel->blocks.items[id];
        skip_to[id] = block->end == END_BRANCH || enters_loop(kernel, id) ? find_skip(slicer, id) : SKIP_NOTHING;
        if (!skip_to[id] && block->end == END_BRANCH)
            use(slicer, block->condition, NEED_INDEX);
        if (skip_to[id] && enters_loop(kernel, id) && block->successors[0] == id + 1)
            id = kernel->loops.items[kernel->blocks.items[id + 1].loop].latch;
    }
}

static void close_needs(Slicer *slicer)
{
    const Kernel *kernel = slicer->kernel;
    const Slice *slice = &slicer->slice;
    do {
        slicer->changed = false;
        for (ValueId v = kernel->insts.count; v-- > 1;) {
            const Inst *inst = &kernel->insts.items[v];
            bool orders = inst->op == OP_BARRIER || inst_synchronises(inst);
            if ((orders ? slice->loops[0].written : slice->targets[inst_written_address(inst)]) & slicer->recalled)
                need(slicer, v, NEED_EXACT);
            if (slice->need[v])
                need_operands(slicer, v);
        }
        need_branches(slicer);
    } while (slicer->changed);
}

static void describe_loops(Slicer *slicer)
{
    const Kernel *kernel = slicer->kernel;
    LoopEffects *loops = slicer->slice.loops;
    for (ValueId v = 1; v < kernel->insts.count; v++) {
        const Inst *inst = &kernel->insts.items[v];
        if (!slicer->slice.need[v])
            continue;
        LoopEffects *effects = &loops[kernel->blocks.items[inst->block].loop];
        bool shifts = (inst->op == OP_SHL || inst->op == OP_LSHR || inst->op == OP_ASHR) &&
                      slicer->slice.need[v] == NEED_INDEX && kernel->insts.items[inst->args[1]].op != OP_CONST &&
                      kernel->blocks.items[kernel->insts.items[inst->args[1]].block].loop;
        effects->favours_unrolling |=
            shifts || (slicer->slice.targets[inst_written_address(inst)] & slicer->indexing & slicer->private_objects);
        effects->asserts |= inst->op == OP_ASSERT;
        effects->size++;
    }
    for (LoopId id = kernel->loops.count; id-- > 1;) {
        const Loop *loop = &kernel->loops.items[id];
        loops[loop->parent].size += loops[id].size;
        loops[loop->parent].favours_unrolling |= loops[id].favours_unrolling;
        BlockId only = 0;
        bool several = loops[id].copies_async;
        for (const Block *block = &kernel->blocks.items[loop->header]; block <= &kernel->blocks.items[loop->latch];
             block++) {
            for (uint32_t i = 0; i < block_successor_count(block); i++) {
                if (block->successors[i] <= loop->latch)
                    continue;
                several |= only && only != block->successors[i];
                only = block->successors[i];
            }
        }
        loops[id].only_exit = several || !only || has_needed_phi(slicer, only) ? 0 : only;
    }
}

/* The objects for which even a read has obligations. */
static ObjectSet classify_objects(Slicer *slicer)
{
    const Kernel *kernel = slicer->kernel;
    ObjectSet shared = 0, unreadable = 0;
    for (ObjectId id = 0; id < kernel->objects.count; id++) {
        const Object *object = &kernel->objects.items[id];
        unreadable |= object->write_only ? OBJECT_BIT(id) : 0;
        shared |= object->space != SPACE_PRIVATE ? OBJECT_BIT(id) : 0;
        slicer->private_objects |= object->space == SPACE_PRIVATE ? OBJECT_BIT(id) : 0;
    }
    slicer->private_objects &= ~shared;
    if (slicer->rules & RULE_BIT(RULE_BOUNDS))
        shared = OBJECTS_ANY;
    else
        shared &= slicer->slice.loops[0].written;
    return shared | unreadable | find_nullable(slicer, find_escaped(slicer)) | OBJECTS_NULL;
}

Slice slice_kernel(Arena *arena, const Kernel *kernel, unsigned rules, SliceGoal goal)
{
    uint32_t values = kernel->insts.count;
    Slicer slicer = {.kernel = kernel, .rules = rules, .goal = goal};
    slicer.block_needed = ARENA_ARRAY(arena, bool, kernel->blocks.count);
    slicer.slice = (Slice){.need = ARENA_ARRAY(arena, uint8_t, values),
                           .used = ARENA_ARRAY(arena, uint8_t, values),
                           .targets = ARENA_ARRAY(arena, ObjectSet, values),
                           .reads_unsigned = ARENA_ARRAY(arena, bool, values),
                           .nullable = ARENA_ARRAY(arena, bool, kernel->params.count),
                           .loops = ARENA_ARRAY(arena, LoopEffects, kernel->loops.count),
                           .skip_to = ARENA_ARRAY(arena, BlockId, kernel->blocks.count),
                           .follows = find_equivalent_blocks(arena, kernel)};
    find_targets(&slicer);
    find_signedness(arena, &slicer);
    find_effects(&slicer);
    ObjectSet watched = classify_objects(&slicer);
    for (ValueId v = 1; v < values; v++)
        need(&slicer, v, own_need(&slicer, &kernel->insts.items[v], watched));
    for (ObjectId id = 0; id < kernel->objects.count && goal != SLICE_ASSUMPTIONS; id++)
        use(&slicer, kernel->objects.items[id].size, NEED_INDEX);
    for (BlockId id = 0; id < kernel->blocks.count; id++)
        slicer.block_needed[id] |= kernel->blocks.items[id].end == END_STOP;
    close_needs(&slicer);
    describe_loops(&slicer);
    return slicer.slice;
}

bool *find_nullable_params(Arena *arena, const Kernel *kernel, NullTests tests)
{
    Slicer slicer = {.kernel = kernel};
    slicer.slice.targets = ARENA_ARRAY(arena, ObjectSet, kernel->insts.count);
    slicer.slice.nullable = ARENA_ARRAY(arena, bool, kernel->params.count);
    find_targets(&slicer);
    find_nullable(&slicer, tests == TESTS_POSSIBLE ? find_escaped(&slicer) : 0);
    return slicer.slice.nullable;
}
