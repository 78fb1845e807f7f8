/* Running one group: its strands, branches and loops. */
#include "emulate/machine.h"

enum { LEAST_WORK = 8, DOUBT_FACTOR = 4, MOST_UNCOUNTED_WORK = 1 << 16 };
enum { YIELD_EVERY = 1024, IDLE_WAKES = 16, WAKES_PER_TURN = 4096, UNSURE_ROUNDS = 1 << 12, TURN_FACTOR = 16 };

/* Strands */

static Lanes new_lanes(const Machine *machine)
{
    return (Lanes){.packs = ARENA_ARRAY(machine->arena, Mask, machine->pack_count)};
}

static void add_every_lane(const Machine *machine, Lanes *lanes)
{
    for (uint32_t pack = 0; pack < machine->pack_count; pack++) {
        uint32_t left = machine->lane_count - pack * PACK;
        lanes_add_pack(lanes, pack, left < PACK ? ((Mask)1 << left) - 1 : FULL_MASK);
    }
}

Strand *group_new_strand(Group *group, BlockId block, ValueId next, StrandState state)
{
    Strand *strand;
    if (group->spare_strands.count) {
        strand = group->spare_strands.items[--group->spare_strands.count];
    } else {
        strand = ARENA_NEW(group->machine->arena, Strand);
        strand->lanes = new_lanes(group->machine);
    }
    *strand = (Strand){strand->lanes, block, next, state};
    return strand;
}

static void free_strand(Group *group, Strand *strand)
{
    lanes_clear(&strand->lanes);
    VEC_PUSH(group->machine->arena, group->spare_strands, strand);
}

static Strand *find_strand(const Group *group, BlockId block, ValueId next, StrandState state)
{
    VEC_EACH (strand, group->strands)
        if ((*strand)->block == block && (*strand)->next == next && (*strand)->state == state)
            return *strand;
    return nullptr;
}

void group_add_strand(Group *group, Strand *strand)
{
    Strand *there = find_strand(group, strand->block, strand->next, strand->state);
    if (!there && strand->lanes.count) {
        VEC_PUSH(group->machine->arena, group->strands, strand);
        return;
    }
    if (there)
        EACH_PACK (pack, &strand->lanes)
            lanes_add_pack(&there->lanes, pack, strand->lanes.packs[pack]);
    free_strand(group, strand);
}

void group_drop_empty_strands(Group *group)
{
    uint32_t kept = 0;
    VEC_EACH (strand, group->strands)
        if ((*strand)->lanes.count)
            group->strands.items[kept++] = *strand;
        else
            free_strand(group, *strand);
    group->strands.count = kept;
}

/* Takes the strand in this state that is furthest behind, or nullptr. */
static Strand *take_strand(Group *group, StrandState state)
{
    Strand **best = nullptr;
    VEC_EACH (strand, group->strands)
        if ((*strand)->state == state && (!best || (*strand)->block + (*strand)->next < (*best)->block + (*best)->next))
            best = strand;
    if (!best)
        return nullptr;
    Strand *taken = *best;
    *best = group->strands.items[--group->strands.count];
    return taken;
}

/* Instructions */

static void observe_step(const Group *group, const Strand *strand, ValueId value, ValueId shown)
{
    const Observer *observer = group->machine->options->observer;
    if (!observer || !observer->step)
        return;
    const Register *reg = group->machine->plan->steps[shown].slot ? group_register(group, shown) : nullptr;
    observer->step(observer->context, &(ObservedStep){group->id, value, strand->block, strand->lanes.packs,
                                                      reg ? reg->bits : nullptr, reg ? reg->wrap : 0});
}

static void check_condition(Group *group, ValueId value, const Lanes *lanes)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    EACH_LANE (lane, lanes) {
        Value condition = group_operand(group, inst, 0, lane);
        bool doubtful = (condition.tag & TAG_MADE_UP) || (group_is_unsure(group, lane) && !condition.bits);
        if (inst->op == OP_ASSERT) {
            group_use(group, lane, condition.tag);
            if (doubtful ? machine->proving : !condition.bits)
                machine_report(machine, &(Fault){.rule = RULE_ASSERTION,
                                                 .parties = {group_party(group, value, lane, TOUCH_NONE)},
                                                 .party_count = 1});
        } else if (doubtful ? !machine->proving : !condition.bits) {
            if (!machine->stopped)
                machine->may_be_excluded = true;
            machine_give_up(machine, inst->loc,
                            doubtful ? "the assumption `%s` cannot be evaluated" : "`%s` does not hold",
                            inst->name ? inst->name : "an assumption");
            if (!doubtful && !machine->proving && machine->may_be_excluded)
                machine->run.end = RUN_EXCLUDED;
            return;
        }
    }
}

static void find_active_mask(Group *group, ValueId value, const Lanes *lanes)
{
    const Machine *machine = group->machine;
    uint32_t width = machine->input->launch.warp_size, warp = NOBODY;
    unsigned bits = type_bits(machine_inst(machine, value)->type);
    Value mask = {.tag = machine->proving || width > bits ? TAG_MADE_UP : 0};
    EACH_LANE (lane, lanes) {
        if (lane / width != warp) {
            warp = lane / width;
            mask.bits = 0;
            for (uint32_t other = lane; other < machine->lane_count && other / width == warp; other++)
                mask.bits |= (uint64_t)lanes_has(lanes, other) << (other % width % bits);
        }
        register_set(group_result(group, value), lane, mask);
    }
}

static CopyQueue *copy_queue(Group *group, uint32_t lane)
{
    if (!group->copy_queues)
        group->copy_queues = ARENA_ARRAY(group->machine->arena, CopyQueue, group->machine->lane_count);
    return &group->copy_queues[lane];
}

uint32_t group_open_batch(Group *group, uint32_t lane)
{
    CopyQueue *queue = copy_queue(group, lane);
    if (!queue->open)
        queue->open = order_open_batch(group);
    return queue->open;
}

static void advance_copy_queues(Group *group, const Inst *inst, const Lanes *lanes)
{
    EACH_LANE (lane, lanes) {
        CopyQueue *queue = copy_queue(group, lane);
        if (inst->op == OP_ASYNC_COMMIT) {
            VEC_PUSH(group->machine->arena, queue->closed, queue->open);
            queue->open = 0;
        } else if (queue->closed.count > inst->imm) {
            uint32_t done = queue->closed.count - (uint32_t)inst->imm;
            for (uint32_t i = 0; i < done; i++)
                if (queue->closed.items[i])
                    order_complete_batch(group, queue->closed.items[i]);
            queue->closed.count -= done;
            memmove(queue->closed.items, queue->closed.items + done, queue->closed.count * sizeof(uint32_t));
        }
    }
}

static void perform_effect(Group *group, ValueId value, const Lanes *lanes)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    switch (inst->op) {
    case OP_LOAD: access_load(group, value, lanes); break;
    case OP_STORE: access_store(group, value, lanes); break;
    case OP_ATOMIC: access_atomic(group, value, lanes); break;
    case OP_COPY:
    case OP_FILL:
    case OP_ASYNC_COPY: access_range(group, value, lanes); break;
    case OP_ASYNC_COMMIT:
    case OP_ASYNC_WAIT: advance_copy_queues(group, inst, lanes); break;
    case OP_FENCE: order_fence(group, inst, lanes); break;
    case OP_ANY: compute_any(group, value, lanes); break;
    case OP_ACTIVE_MASK: find_active_mask(group, value, lanes); break;
    case OP_ASSERT:
    case OP_ASSUME: check_condition(group, value, lanes); break;
    case OP_PRINT: print_values(group, value, lanes); break;
    default: machine_give_up(machine, inst->loc, "%s", inst->name ? inst->name : "an operation has no model");
    }
}

/* In a run, whatever a lane computes where it may not really be is made up too. */
static void mark_unsure(const Group *group, Register *reg, const Lanes *lanes)
{
    if (!group->unsure.count || group->machine->proving)
        return;
    EACH_PACK (pack, lanes)
        EACH_BIT (bit, lanes->packs[pack] & group->unsure.packs[pack])
            register_make_up(reg, pack * PACK + bit);
}

static void execute(Group *group, ValueId value, const Lanes *lanes)
{
    Register *result = group_result(group, value);
    if (!group->strands.count) /* no other lane can have a use for what it holds */
        result->tagged = false;
    if (group->machine->plan->steps[value].kind == STEP_PURE)
        compute_pure(group, value, lanes);
    else
        perform_effect(group, value, lanes);
    mark_unsure(group, result, lanes);
}

/* Edges */

/* A lane that arrives by both sides of a branch keeps a value only if the two agree. */
static void merge_phi(Register *phi, const Register *incoming, const Lanes *lanes, const Lanes *earlier)
{
    EACH_LANE (lane, lanes) {
        Value value = register_get(incoming, lane), other = register_get(phi, lane);
        if (lanes_has(earlier, lane) && (other.bits != value.bits || other.tag))
            value.tag |= TAG_MADE_UP;
        register_set(phi, lane, value);
    }
}

static void set_phis(Group *group, const Strand *strand, BlockId to)
{
    const Machine *machine = group->machine;
    const Block *block = &machine->kernel->blocks.items[to];
    const Step *steps = machine->plan->steps;
    ValueId end = block->first;
    uint32_t edge = 0;
    while (end < block->last && machine_inst(machine, end)->op == OP_PHI)
        end++;
    while (end > block->first && block->preds.items[edge] != strand->block)
        edge++;
    const Strand *earlier =
        machine->proving && group->unsure.count ? find_strand(group, to, block->first, STRAND_READY) : nullptr;
    for (ValueId phi = block->first; phi < end; phi++)
        if (steps[phi].staging)
            register_copy(&group->registers[steps[phi].staging],
                          group_register(group, machine_inst(machine, phi)->incoming[edge]), &strand->lanes);
    for (ValueId phi = block->first; phi < end; phi++) {
        if (!steps[phi].slot)
            continue;
        Register *reg = group_register(group, phi);
        const Register *incoming = steps[phi].staging
                                       ? &group->registers[steps[phi].staging]
                                       : group_register(group, machine_inst(machine, phi)->incoming[edge]);
        if (strand->lanes.count == group->alive.count && !group->strands.count && !group->unsure.count)
            reg->tagged = false;
        if (earlier)
            merge_phi(reg, incoming, &strand->lanes, &earlier->lanes);
        else
            register_copy(reg, incoming, &strand->lanes);
        mark_unsure(group, reg, &strand->lanes);
    }
}

static void enter_loop(Group *group, const Strand *strand, LoopId loop)
{
    group->watches[loop] = (LoopWatch){.changes = group->machine->changes};
    if (!group->machine->plan->loops[loop].counter)
        return;
    uint32_t *row = group_iterations(group, loop);
    if (!group->strands.count)
        memset(row, 0, group->machine->lane_count * sizeof *row);
    else
        EACH_LANE (lane, &strand->lanes)
            row[lane] = 0;
}

static void repeat_loop(Group *group, Strand *strand, LoopId loop)
{
    Machine *machine = group->machine;
    const LoopUse *use = &machine->plan->loops[loop];
    LoopWatch *watch = &group->watches[loop];
    if (use->counter && group->strands.count) /* only differences between lanes matter */
        EACH_LANE (lane, &strand->lanes)
            group_iterations(group, loop)[lane]++;
    if (machine->input->take_turns && ++group->rounds == group->turn_end) {
        group->turn_end *= TURN_FACTOR;
        group->state = GROUP_SPINNING;
        machine->run.took_turns = true;
    }
    if (!use->patience)
        return;
    watch->idle = watch->changes == machine->changes ? watch->idle + 1 : 0;
    watch->changes = machine->changes;
    if (watch->idle >= use->patience || ++watch->rounds % YIELD_EVERY == 0) {
        watch->idle = 0;
        strand->state = STRAND_YIELDED;
        group->scattered = true;
    }
}

static void take_edge(Group *group, Strand *strand, BlockId to)
{
    const Kernel *kernel = group->machine->kernel;
    LoopId loop = kernel->blocks.items[to].loop;
    if (strand->lanes.count) {
        set_phis(group, strand, to);
        if (to <= strand->block)
            repeat_loop(group, strand, loop);
        else if (loop && kernel->loops.items[loop].header == to)
            enter_loop(group, strand, loop);
    }
    strand->block = to;
    strand->next = kernel->blocks.items[to].first;
    group_add_strand(group, strand);
}

/* Branches on made-up values. A run follows the value, and trusts nothing that depends on it. A proof takes both
 * sides. */

static bool may_go_on_for_ever(Group *group, const Block *block)
{
    const Machine *machine = group->machine;
    const Loop *loop = &machine->kernel->loops.items[block->loop];
    if (!block->loop || (loop_contains(loop, block->successors[0]) && loop_contains(loop, block->successors[1])))
        return false;
    return machine->plan->loops[block->loop].exits == 1 || ++group->watches[block->loop].rounds > UNSURE_ROUNDS;
}

static void become_unsure(Group *group, BlockId branch, const Lanes *lanes)
{
    Machine *machine = group->machine;
    const Block *block = &machine->kernel->blocks.items[branch];
    if (!machine->regions)
        machine->regions = ARENA_ARRAY(machine->arena, Region, machine->kernel->blocks.count);
    if (!group->unsure_until)
        group->unsure_until = ARENA_ARRAY(machine->arena, BlockId, machine->lane_count);
    Region *region = &machine->regions[branch];
    if (!region->join)
        *region = plan_region(machine->arena, machine->kernel, machine->plan, branch);
    if (region->synchronises)
        machine_give_up(machine, block->loc, "whether threads synchronise depends on a value that is not known");
    else if (machine->proving && may_go_on_for_ever(group, block))
        machine_give_up(machine, block->loc, "the length of a loop depends on unknown data");
    if (!machine->proving)
        access_doubt(group, region->stores);
    if (!region->inert)
        machine->run.unchecked = block->loc;
    EACH_LANE (lane, lanes) {
        if (!lanes_has(&group->unsure, lane) || group->unsure_until[lane] < region->join)
            group->unsure_until[lane] = region->join;
        lanes_add(&group->unsure, lane);
    }
}

static void regain_certainty(Group *group, const Strand *strand)
{
    EACH_PACK (pack, &strand->lanes)
        EACH_BIT (bit, strand->lanes.packs[pack] & group->unsure.packs[pack])
            if (group->unsure_until[pack * PACK + bit] == strand->block)
                lanes_remove(&group->unsure, pack * PACK + bit);
}

static void branch(Group *group, Strand *strand, const Block *block)
{
    const Machine *machine = group->machine;
    const Register *condition = group_register(group, block->condition);
    Strand *taken = group_new_strand(group, strand->block, strand->next, STRAND_READY);
    Strand *guessed = group_new_strand(group, strand->block, strand->next, STRAND_READY);
    EACH_PACK (pack, &strand->lanes) {
        Mask here = strand->lanes.packs[pack], yes = here & register_true_lanes(condition, pack), no = here & ~yes;
        if (condition->tagged) {
            Mask unknown = here & register_tagged_lanes(condition, pack, TAG_MADE_UP);
            EACH_BIT (bit, here & register_tagged_lanes(condition, pack, ~(Tag)TAG_FLAGS))
                group_use(group, pack * PACK + bit, register_get(condition, pack * PACK + bit).tag);
            bool yes_stops = plan_is_dead_end(machine->kernel, block->successors[0]);
            if (yes_stops || plan_is_dead_end(machine->kernel, block->successors[1])) {
                yes = yes_stops ? yes & ~unknown : yes | unknown;
                no = here & ~yes;
                unknown = 0;
            }
            lanes_add_pack(&guessed->lanes, pack, unknown);
            yes |= machine->proving ? unknown : 0;
            no |= machine->proving ? unknown : 0;
        }
        lanes_add_pack(&taken->lanes, pack, yes);
        lanes_remove_pack(&strand->lanes, pack, ~no);
    }
    if (guessed->lanes.count)
        become_unsure(group, strand->block, &guessed->lanes);
    free_strand(group, guessed);
    /* The other side must be in the list while the first is moved, or the first would seem to be all there is. */
    bool both = taken->lanes.count && strand->lanes.count;
    if (both)
        VEC_PUSH(machine->arena, group->strands, strand);
    take_edge(group, taken, block->successors[0]);
    for (uint32_t i = 0; both && i < group->strands.count; i++)
        if (group->strands.items[i] == strand)
            group->strands.items[i] = group->strands.items[--group->strands.count];
    take_edge(group, strand, block->successors[1]);
}

static void leave_block(Group *group, Strand *strand, const Block *block)
{
    Machine *machine = group->machine;
    observe_step(group, strand, 0, block->end == END_BRANCH ? block->condition : 0);
    if (block->end == END_BRANCH) {
        branch(group, strand, block);
        return;
    }
    if (block->end == END_JUMP) {
        take_edge(group, strand, block->successors[0]);
        return;
    }
    if (block->end == END_STOP && machine->proving)
        machine_give_up(machine, block->loc, "a thread may stop early");
    group->has_stopped_lanes |= block->end == END_STOP;
    EACH_PACK (pack, &strand->lanes)
        lanes_remove_pack(&group->alive, pack, block->end == END_RETURN ? strand->lanes.packs[pack] : 0);
    free_strand(group, strand);
}

/* Of one instruction. A few lanes cost about as much as many, and a run learns little from lanes in doubt. */
static uint64_t strand_work(const Group *group, const Strand *strand)
{
    uint64_t work = strand->lanes.count > LEAST_WORK ? strand->lanes.count : LEAST_WORK;
    return !group->machine->proving && group->unsure.count >= strand->lanes.count ? DOUBT_FACTOR * work : work;
}

static bool lacks_other_threads(Machine *machine, const Inst *inst)
{
    bool lacks = machine->input->alone.count && ((op_flags(inst->op) & OPF_COLLECTIVE) || inst->op == OP_ACTIVE_MASK);
    if (lacks)
        machine_give_up(machine, inst->loc, "the threads that run alone need the others");
    return lacks;
}

/* Runs a strand to the end of its block, or until it has to wait. */
static void run_strand(Group *group, Strand *strand)
{
    Machine *machine = group->machine;
    const Block *block = &machine->kernel->blocks.items[strand->block];
    if (group->unsure.count)
        regain_certainty(group, strand);
    uint64_t executed = 1, work = strand_work(group, strand);
    for (; strand->next < block->last && !machine->stopped && group->state == GROUP_RUNNING; strand->next++) {
        ValueId value = strand->next;
        StepKind kind = machine->plan->steps[value].kind;
        if (kind == STEP_EFFECT && lacks_other_threads(machine, machine_inst(machine, value)))
            break;
        /* One long block of a wide group may be past any budget. */
        if (executed * work > MOST_UNCOUNTED_WORK) {
            if (!machine_spend(machine, executed * work))
                break;
            executed = 0;
        }
        machine->reached[value] = true;
        executed += kind >= STEP_PURE;
        if (kind == STEP_EFFECT && (op_flags(machine_inst(machine, value)->op) & OPF_COLLECTIVE)) {
            if (machine_inst(machine, value)->op != OP_GROUP_COPY)
                observe_step(group, strand, value, 0);
            if (!collective_arrive(group, strand)) {
                machine_spend(machine, executed * work);
                return;
            }
            if (machine_inst(machine, value)->op == OP_GROUP_COPY)
                observe_step(group, strand, value, 0);
        } else if (kind >= STEP_PURE) {
            execute(group, value, &strand->lanes);
            if (kind == STEP_EFFECT)
                observe_step(group, strand, value,
                             machine_inst(machine, value)->op == OP_ASSERT ? machine_inst(machine, value)->args[0] : 0);
        }
    }
    if (machine_spend(machine, executed * work) && group->state == GROUP_RUNNING)
        leave_block(group, strand, block);
    else
        group_add_strand(group, strand);
}

static bool wake_yielded(Group *group)
{
    bool any = false;
    for (Strand *strand; (strand = take_strand(group, STRAND_YIELDED)); any = true) {
        strand->state = STRAND_READY;
        group_add_strand(group, strand);
    }
    return any;
}

void group_run(Group *group)
{
    Machine *machine = group->machine;
    uint64_t changes = machine->changes;
    uint32_t idle_wakes = 0, wakes = 0;
    group->state = GROUP_RUNNING;
    while (!machine->stopped && group->state == GROUP_RUNNING) {
        Strand *strand = take_strand(group, STRAND_READY);
        if (strand) {
            run_strand(group, strand);
        } else if (collective_release(group)) {
            continue;
        } else if (wake_yielded(group)) {
            idle_wakes = changes == machine->changes ? idle_wakes + 1 : 0;
            changes = machine->changes;
            if (idle_wakes == IDLE_WAKES || ++wakes == WAKES_PER_TURN)
                group->state = GROUP_SPINNING;
        } else if (group->strands.count && !group->has_stopped_lanes) {
            collective_break_deadlock(group);
        } else {
            group->state = GROUP_FINISHED;
        }
    }
}

/* Starting */

static void make_registers(Group *group)
{
    Machine *machine = group->machine;
    const Plan *plan = machine->plan;
    group->registers = ARENA_ARRAY(machine->arena, Register, plan->register_count);
    size_t lanes = 0;
    for (uint32_t slot = 0; slot < plan->register_count; slot++) {
        group->registers[slot].width = plan->is_uniform[slot] ? PACK : machine->pack_count * PACK;
        group->registers[slot].wrap = plan->is_uniform[slot] ? PACK - 1 : UINT32_MAX;
        lanes += group->registers[slot].width;
    }
    char *room = arena_alloc(machine->arena, lanes * sizeof(uint64_t) + CACHE_LINE);
    uint64_t *bits = (uint64_t *)(room + -(uintptr_t)room % CACHE_LINE);
    Tag *tags = ARENA_ARRAY(machine->arena, Tag, lanes);
    for (uint32_t slot = 0, used = 0; slot < plan->register_count; used += group->registers[slot++].width) {
        group->registers[slot].bits = bits + used;
        group->registers[slot].tags = tags + used;
    }
    for (unsigned axis = 0; axis < 3; axis++)
        group->registers[REGISTER_LOCAL_ID + axis].bits = machine->local_ids[axis];
    for (uint32_t lane = 0; lane < PACK; lane++)
        register_set(&group->registers[REGISTER_UNKNOWN], lane, (Value){.tag = TAG_MADE_UP});
}

Group *group_new(Machine *machine)
{
    Arena *arena = machine->arena;
    Group *group = ARENA_NEW(arena, Group);
    *group =
        (Group){.machine = machine,
                .stores = ARENA_ARRAY(arena, Store *, machine->kernel->objects.count),
                .alive = new_lanes(machine),
                .unsure = new_lanes(machine),
                .released = new_lanes(machine),
                .iterations = ARENA_ARRAY(arena, uint32_t, (size_t)machine->plan->counter_count * machine->lane_count),
                .watches = ARENA_ARRAY(arena, LoopWatch, machine->kernel->loops.count),
                .waits_at = ARENA_ARRAY(arena, ValueId, machine->lane_count)};
    make_registers(group);
    for (ValueId value = 1; value < machine->kernel->insts.count; value++)
        if (machine->plan->steps[value].kind == STEP_CONSTANT)
            compute_uniform(group, value);
    return group;
}

static void forget_last_group(Group *group)
{
    const Machine *machine = group->machine;
    if (group->strands.count)
        memset(group->waits_at, 0, machine->lane_count * sizeof(ValueId));
    while (group->strands.count)
        free_strand(group, group->strands.items[--group->strands.count]);
    lanes_clear(&group->unsure);
    for (uint32_t lane = 0; group->copy_queues && lane < machine->lane_count; lane++)
        group->copy_queues[lane].open = group->copy_queues[lane].closed.count = 0;
    for (unsigned id = 0; group->named_barriers && id < NAMED_BARRIERS; id++) {
        NamedBarrier *barrier = &group->named_barriers[id];
        barrier->waiting.count = barrier->arrivals = barrier->warps = barrier->known = barrier->previous = 0;
    }
    group->group_copies.count = 0;
    group->last_event = group->rounds = 0;
    group->turn_end = TURN_FACTOR;
    group->has_stopped_lanes = group->scattered = false;
}

static void add_starting_lanes(const Group *group, Lanes *lanes)
{
    const Input *input = group->machine->input;
    if (!input->alone.count)
        add_every_lane(group->machine, lanes);
    VEC_EACH (thread, input->alone)
        if (thread_is_in_group(thread, group->id))
            lanes_add(lanes, (uint32_t)launch_linear_id(&input->launch, thread));
}

void group_start(Group *group, const uint64_t id[3])
{
    Machine *machine = group->machine;
    const Step *steps = machine->plan->steps;
    forget_last_group(group);
    memcpy(group->id, id, sizeof group->id);
    add_every_lane(machine, &group->alive);
    order_start_group(group);
    memory_start_group(group);
    for (ValueId value = 1; value < machine->kernel->insts.count && !machine->stopped; value++) {
        if (steps[value].kind == STEP_UNIFORM)
            compute_uniform(group, value);
        else if (steps[value].precondition && steps[value].kind >= STEP_PURE)
            execute(group, value, &group->alive);
    }
    Strand *strand = group_new_strand(group, 0, machine->kernel->blocks.items[0].first, STRAND_READY);
    add_starting_lanes(group, &strand->lanes);
    group_add_strand(group, strand);
}
