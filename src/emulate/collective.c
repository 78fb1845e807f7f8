/* Operations at which threads meet: barriers, warp operations and group copies. */
#include "emulate/machine.h"
#include "emulate/scalar.h"

typedef struct {
    const uint32_t *lanes; /* in order */
    uint32_t count;
    bool broken; /* some that should have come did not, and that has been reported */
} Meeting;

static bool has_mask(const Inst *inst)
{
    return inst->op >= OP_WARP_SYNC && inst->op <= OP_WARP_REDUCE;
}

static bool is_for_group(const Inst *inst)
{
    if (inst->op == OP_BARRIER || inst->op == OP_COLLECT)
        return inst->scope >= SCOPE_GROUP;
    return inst->op == OP_GROUP_COPY || inst->op == OP_GROUP_WAIT;
}

/* Whether a collective operation waits for this lane. */
static bool is_awaited(const Group *group, uint32_t lane)
{
    const Machine *machine = group->machine;
    return lane < machine->lane_count && (machine->kernel->language != LANGUAGE_CUDA || lanes_has(&group->alive, lane));
}

static bool in_same_iteration(const Group *group, const Inst *inst, uint32_t a, uint32_t b)
{
    const Machine *machine = group->machine;
    const Kernel *kernel = machine->kernel;
    for (LoopId loop = kernel->blocks.items[inst->block].loop; group->scattered && loop;
         loop = kernel->loops.items[loop].parent) {
        const uint32_t *row = group_iterations(group, loop);
        if (row[a] != row[b])
            return false;
    }
    return true;
}

/* Divergence */

static ValueId place_of(const Group *group, uint32_t lane)
{
    VEC_EACH (strand, group->strands)
        if (lanes_has(&(*strand)->lanes, lane))
            return (*strand)->next;
    return 0;
}

/* `lane` is at the operation, and `other` is at `other_place` instead. */
static void report_divergence(Group *group, ValueId value, uint32_t lane, uint32_t other, ValueId other_place,
                              const Meeting *came)
{
    Machine *machine = group->machine;
    if (machine->proving)
        machine_give_up(machine, machine_inst(machine, value)->loc, "threads may diverge");
    if (machine_has_reported(machine, RULE_DIVERGENCE, value, other_place))
        return;
    uint8_t *arrived = arena_alloc(machine->results, machine->lane_count);
    for (uint32_t i = 0; i < came->count; i++)
        arrived[came->lanes[i]] = true;
    machine_report(machine, &(Fault){.rule = RULE_DIVERGENCE,
                                     .parties = {group_party(group, value, lane, TOUCH_NONE),
                                                 group_party(group, other_place, other, TOUCH_NONE)},
                                     .party_count = 2,
                                     .arrived = arrived});
}

/* An operand that decides who meets. It cannot be guessed. */
static uint64_t control_operand(Group *group, const Inst *inst, unsigned index, uint32_t lane)
{
    Value operand = group_operand(group, inst, index, lane);
    group_use(group, lane, operand.tag);
    if (operand.tag & TAG_MADE_UP)
        machine_give_up(group->machine, inst->loc, "which threads synchronise depends on a value that is not known");
    return operand.bits;
}

/* Results */

static ValueId site_of(const Group *group, ValueId value, uint32_t lane)
{
    return group->waits_at[lane] ? group->waits_at[lane] : value;
}

static Value operand_at_site(const Group *group, ValueId value, unsigned index, uint32_t lane)
{
    return group_operand(group, machine_inst(group->machine, site_of(group, value, lane)), index, lane);
}

static void set_result(Group *group, ValueId value, const Meeting *meeting, uint32_t lane, Value result)
{
    result.tag |= meeting->broken ? TAG_MADE_UP : 0;
    register_set(group_result(group, site_of(group, value, lane)), lane, result);
}

static Value shuffled_from_nobody(Group *group, ValueId value, uint32_t lane, uint64_t source)
{
    Machine *machine = group->machine;
    Fault fault = {.rule = RULE_DIVERGENCE, .parties = {group_party(group, value, lane, TOUCH_NONE)}, .party_count = 1};
    if (source < machine->lane_count) {
        fault.parties[fault.party_count++] =
            group_party(group, place_of(group, (uint32_t)source), (uint32_t)source, TOUCH_NONE);
    }
    if (machine->proving)
        machine_report(machine, &fault);
    return (Value){.tag = TAG_MADE_UP | (machine->proving ? 0 : machine_suspect(machine, &fault))};
}

static void shuffle(Group *group, ValueId value, const Meeting *meeting)
{
    const Machine *machine = group->machine;
    uint32_t width = machine->input->launch.warp_size, base = meeting->lanes[0] / width * width;
    bool came[MAX_WARP_SIZE] = {};
    for (uint32_t i = 0; i < meeting->count; i++)
        came[meeting->lanes[i] - base] = true;
    for (uint32_t i = 0; i < meeting->count; i++) {
        uint32_t lane = meeting->lanes[i];
        Value source = operand_at_site(group, value, 2, lane), result = {};
        bool is_known = !(source.tag & TAG_MADE_UP);
        bool may_miss =
            is_known ? source.bits >= width || !came[source.bits]
                     : machine->proving && (meeting->count < width || machine->kernel->language != LANGUAGE_CUDA);
        if (may_miss && !meeting->broken)
            result = shuffled_from_nobody(group, site_of(group, value, lane), lane,
                                          source.bits < width ? base + source.bits : NOBODY);
        else if (is_known && !may_miss)
            result = operand_at_site(group, value, 1, base + (uint32_t)source.bits);
        set_result(group, value, meeting, lane, (Value){result.bits, tag_join(result.tag, source.tag)});
    }
}

/* BALLOT and MATCH. */
static void vote(Group *group, ValueId value, const Meeting *meeting)
{
    const Inst *inst = machine_inst(group->machine, value);
    uint32_t width = group->machine->input->launch.warp_size;
    Value result = {.tag = width > type_bits(inst->type) ? TAG_MADE_UP : 0};
    for (uint32_t i = 0; i < meeting->count; i++) {
        uint64_t wanted = inst->op == OP_MATCH ? operand_at_site(group, value, 1, meeting->lanes[i]).bits : 1;
        if (i == 0 || inst->op == OP_MATCH) {
            result.bits = 0;
            for (uint32_t k = 0; k < meeting->count; k++) {
                Value offered = operand_at_site(group, value, 1, meeting->lanes[k]);
                result.bits |= (uint64_t)(offered.bits == wanted)
                               << (meeting->lanes[k] % width % type_bits(inst->type));
                result.tag = tag_join(result.tag, offered.tag);
            }
        }
        set_result(group, value, meeting, meeting->lanes[i], result);
    }
}

static void fold(Group *group, ValueId value, const Meeting *meeting, unsigned operand, Collect kind)
{
    const Inst *inst = machine_inst(group->machine, value);
    Value total = {scalar_identity(inst->sub, inst->type),
                   group->machine->proving && type_is_float(inst->type) ? TAG_MADE_UP : 0};
    for (uint32_t i = 0; i < meeting->count; i++) {
        Value offered = operand_at_site(group, value, operand, meeting->lanes[i]), before = total;
        total.bits = i ? scalar_update(inst->sub, inst->type, total.bits, offered.bits, 0) : offered.bits;
        total.tag = tag_join(total.tag, offered.tag);
        if (kind != COLLECT_REDUCE)
            set_result(group, value, meeting, meeting->lanes[i], kind == COLLECT_INCLUSIVE ? total : before);
    }
    for (uint32_t i = 0; kind == COLLECT_REDUCE && i < meeting->count; i++)
        set_result(group, value, meeting, meeting->lanes[i], total);
}

static void broadcast(Group *group, ValueId value, const Meeting *meeting)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    uint32_t width = inst->scope == SCOPE_WARP ? machine->input->launch.warp_size : machine->lane_count;
    uint32_t base = meeting->lanes[0] / width * width;
    bool came[MAX_WARP_SIZE] = {};
    for (uint32_t i = 0; inst->scope == SCOPE_WARP && i < meeting->count; i++)
        came[meeting->lanes[i] - base] = true;
    for (uint32_t i = 0; i < meeting->count; i++) {
        Value source = group_operand(group, inst, 1, meeting->lanes[i]), result = {.tag = TAG_MADE_UP};
        if (source.bits < width && base + source.bits < machine->lane_count &&
            (inst->scope == SCOPE_WARP ? came[source.bits] : lanes_has(&group->alive, base + (uint32_t)source.bits)))
            result = group_operand(group, inst, 0, base + (uint32_t)source.bits);
        set_result(group, value, meeting, meeting->lanes[i], (Value){result.bits, tag_join(result.tag, source.tag)});
    }
}

/* Copies by the group */

static void check_uniform_operands(Group *group, ValueId value, const Meeting *meeting)
{
    const Inst *inst = machine_inst(group->machine, value);
    for (unsigned index = 0; index < inst->arg_count; index++) {
        Value first = group_operand(group, inst, index, meeting->lanes[0]);
        for (uint32_t i = 0; i < meeting->count; i++) {
            Value other = group_operand(group, inst, index, meeting->lanes[i]);
            if ((first.tag | other.tag) & TAG_MADE_UP)
                control_operand(group, inst, index, meeting->lanes[i]);
            else if (other.bits != first.bits)
                report_divergence(group, value, meeting->lanes[0], meeting->lanes[i], value, meeting);
        }
    }
}

static void start_group_copy(Group *group, ValueId value, const Meeting *meeting)
{
    const Inst *inst = machine_inst(group->machine, value);
    GroupCopy copy = {group_operand(group, inst, 4, meeting->lanes[0]).bits, order_open_batch(group)};
    if (!copy.event)
        copy.event = ++group->last_event;
    VEC_PUSH(group->machine->arena, group->group_copies, copy);
    access_group_copy(group, value, meeting->lanes[0], copy.batch);
    for (uint32_t i = 0; i < meeting->count; i++)
        register_set(group_result(group, value), meeting->lanes[i], (Value){.bits = copy.event});
}

static void finish_group_copies(Group *group, uint64_t event)
{
    uint32_t kept = 0;
    VEC_EACH (copy, group->group_copies)
        if (copy->event == event)
            order_complete_batch(group, copy->batch);
        else
            group->group_copies.items[kept++] = *copy;
    group->group_copies.count = kept;
}

/* Meetings */

static void meet(Group *group, ValueId value, const Meeting *meeting)
{
    const Inst *inst = machine_inst(group->machine, value);
    if (inst->op == OP_GROUP_COPY || inst->op == OP_GROUP_WAIT)
        check_uniform_operands(group, value, meeting);
    switch (inst->op) {
    case OP_SHUFFLE: shuffle(group, value, meeting); return;
    case OP_BALLOT:
    case OP_MATCH: vote(group, value, meeting); return;
    case OP_WARP_REDUCE: fold(group, value, meeting, 1, COLLECT_REDUCE); return;
    case OP_WARP_SYNC: order_meet(group, meeting->lanes, meeting->count, ALL_SPACES); return;
    case OP_GROUP_COPY: start_group_copy(group, value, meeting); return;
    case OP_GROUP_WAIT: finish_group_copies(group, group_operand(group, inst, 0, meeting->lanes[0]).bits); return;
    default: break;
    }
    if (inst->op == OP_COLLECT && inst->scope == SCOPE_DEVICE)
        machine_give_up(group->machine, inst->loc, "a collective operation over the whole grid has no model");
    else if (inst->op == OP_COLLECT && inst->imm == COLLECT_BROADCAST)
        broadcast(group, value, meeting);
    else if (inst->op == OP_COLLECT)
        fold(group, value, meeting, 0, (Collect)inst->imm);
    /* After a divergence, ordering everything keeps it from showing again as races. */
    if (inst->scope < SCOPE_GROUP)
        order_meet(group, meeting->lanes, meeting->count, inst->spaces);
    else if (inst->op == OP_BARRIER || inst->spaces)
        order_barrier(group, meeting->broken ? ALL_SPACES : inst->spaces);
    if (inst->op == OP_BARRIER && inst->sub)
        order_publish(group, meeting->lanes, meeting->count);
    if (inst->scope == SCOPE_DEVICE) {
        group->state = GROUP_AT_GRID_BARRIER;
        group->grid_barrier = value;
    }
}

static Meeting meeting_of(const Group *group, const Lanes *lanes)
{
    uint32_t count = 0;
    EACH_LANE (lane, lanes)
        group->machine->members[count++] = lane;
    return (Meeting){group->machine->members, count, false};
}

/* The whole group. The strand is in no list, and no other can still come. */
static void meet_as_group(Group *group, Strand *strand)
{
    const Inst *inst = machine_inst(group->machine, strand->next);
    bool everyone = strand->lanes.count == group->machine->lane_count;
    if (everyone && !group->scattered && inst->op == OP_BARRIER && !inst->sub) {
        meet(group, strand->next, &(Meeting){});
        return;
    }
    Meeting meeting = meeting_of(group, &strand->lanes);
    uint32_t first = meeting.lanes[0];
    for (uint32_t lane = 0; lane < group->machine->lane_count && !meeting.broken; lane++) {
        bool here = lanes_has(&strand->lanes, lane);
        meeting.broken = is_awaited(group, lane) && !(here && in_same_iteration(group, inst, first, lane));
        if (!meeting.broken)
            continue;
        uint32_t count = 0, *with_first = group->machine->members;
        EACH_LANE (other, &strand->lanes)
            if (in_same_iteration(group, inst, first, other))
                with_first[count++] = other;
        report_divergence(group, strand->next, first, lane, here ? strand->next : place_of(group, lane),
                          &(Meeting){with_first, count, true});
        meeting_of(group, &strand->lanes);
    }
    group->scattered &= meeting.broken;
    meet(group, strand->next, &meeting);
}

static void release(Group *group, const Meeting *meeting)
{
    for (uint32_t i = 0; i < meeting->count; i++) {
        lanes_add(&group->released, meeting->lanes[i]);
        group->waits_at[meeting->lanes[i]] = 0;
    }
}

/* Moves the lanes that have been released past the operations that they waited at. */
static bool move_released(Group *group)
{
    if (!group->released.count)
        return false;
    for (uint32_t i = 0, count = group->strands.count; i < count; i++) {
        Strand *strand = group->strands.items[i];
        if (strand->state != STRAND_WAITING)
            continue;
        Strand *moved = group_new_strand(group, strand->block, strand->next + 1, STRAND_READY);
        EACH_PACK (pack, &group->released) {
            lanes_add_pack(&moved->lanes, pack, strand->lanes.packs[pack] & group->released.packs[pack]);
            lanes_remove_pack(&strand->lanes, pack, group->released.packs[pack]);
        }
        group_add_strand(group, moved);
    }
    lanes_clear(&group->released);
    group_drop_empty_strands(group);
    return true;
}

/* Warps */

/* Lanes may meet at different instructions of one kind, if they give the same mask. */
static bool waits_with(Group *group, uint32_t lane, uint32_t other)
{
    if (!group->waits_at[other])
        return false;
    const Inst *ours = machine_inst(group->machine, group->waits_at[lane]);
    const Inst *theirs = machine_inst(group->machine, group->waits_at[other]);
    if (!has_mask(ours) || (ours->flags & INST_UNMASKED))
        return ours == theirs && (has_mask(ours) || in_same_iteration(group, ours, lane, other));
    return ours->op == theirs->op && ours->sub == theirs->sub && !(theirs->flags & INST_UNMASKED) &&
           type_bits(ours->type) == type_bits(theirs->type) &&
           group_operand(group, ours, 0, lane).bits == group_operand(group, theirs, 0, other).bits;
}

/* Lists who has come to meet `lane`. Returns one who should have but has not, or NOBODY. */
static uint32_t find_company(Group *group, uint32_t lane, uint32_t *company, uint32_t *count)
{
    const Inst *inst = machine_inst(group->machine, group->waits_at[lane]);
    uint32_t width = group->machine->input->launch.warp_size, base = lane / width * width, missing = NOBODY;
    bool unmasked = inst->flags & INST_UNMASKED, masked = has_mask(inst) && !unmasked;
    uint64_t mask = masked ? control_operand(group, inst, 0, lane) : 0;
    *count = 0;
    for (uint32_t other = base; other < base + width; other++) {
        bool named = !masked || (other - base < 64 && ((mask >> (other - base)) & 1));
        if (other == lane && !named)
            missing = lane;
        if (other != lane && (!named || !is_awaited(group, other)))
            continue;
        if (waits_with(group, lane, other))
            company[(*count)++] = other;
        else if (!unmasked && missing == NOBODY)
            missing = other;
    }
    return missing;
}

static bool waits_in_warp(const Group *group, uint32_t lane)
{
    return group->waits_at[lane] && machine_inst(group->machine, group->waits_at[lane])->op != OP_NAMED_BARRIER;
}

/* Which invocations of a shader's subgroup are active together after a branch is the device's choice. */
static void distrust_partial_meeting(Group *group, ValueId value, Meeting *meeting)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    uint32_t width = machine->input->launch.warp_size, left = machine->lane_count - meeting->lanes[0] / width * width;
    if (!machine->proving || has_mask(inst) || !(inst->flags & INST_UNMASKED) ||
        meeting->count == (left < width ? left : width))
        return;
    meeting->broken = true;
    if (inst->op == OP_BARRIER)
        machine_give_up(machine, inst->loc, "only part of a subgroup comes to this barrier");
}

static void meet_in_warps(Group *group, const Lanes *lanes, bool force)
{
    uint32_t company[MAX_WARP_SIZE], width = group->machine->input->launch.warp_size;
    uint32_t tried_in[MAX_WARP_SIZE] = {};
    EACH_LANE (lane, lanes) {
        if (!waits_in_warp(group, lane) || tried_in[lane % width] == 1 + lane / width)
            continue;
        ValueId value = group->waits_at[lane];
        Meeting meeting = {.lanes = company};
        uint32_t missing = find_company(group, lane, company, &meeting.count);
        meeting.broken = missing != NOBODY;
        if (meeting.broken && !force && missing != lane) {
            for (uint32_t i = 0; i < meeting.count; i++)
                tried_in[company[i] % width] = 1 + lane / width;
            continue;
        }
        if (meeting.broken)
            report_divergence(group, value, lane, missing, place_of(group, missing), &meeting);
        if (has_mask(machine_inst(group->machine, value)) &&
            !(machine_inst(group->machine, value)->flags & INST_UNMASKED))
            for (uint32_t i = 0; i < meeting.count; i++)
                control_operand(group, machine_inst(group->machine, group->waits_at[company[i]]), 0, company[i]);
        distrust_partial_meeting(group, value, &meeting);
        meet(group, value, &meeting);
        release(group, &meeting);
    }
}

/* Named barriers */

static void complete_named(Group *group, NamedBarrier *barrier)
{
    order_next_epoch(group);
    barrier->previous = order_gather(group, barrier->waiting.items, barrier->waiting.count, barrier->known);
    VEC_EACH (lane, barrier->waiting)
        order_learn(group, *lane, barrier->previous);
    release(group, &(Meeting){.lanes = barrier->waiting.items, .count = barrier->waiting.count});
    barrier->waiting.count = barrier->arrivals = barrier->warps = barrier->known = 0;
    order_next_epoch(group);
}

static void arrive_at_named(Group *group, const Inst *inst, uint32_t lane, bool starts_warp)
{
    Machine *machine = group->machine;
    uint64_t id = control_operand(group, inst, 0, lane), expected = control_operand(group, inst, 1, lane);
    NamedBarrier *barrier = &group->named_barriers[id % NAMED_BARRIERS];
    /* Who meets whom must not depend on the schedule, so each round must follow the last. */
    bool may_overtake = machine->proving && barrier->previous && !order_knows_fact(group, lane, barrier->previous);
    if (id >= NAMED_BARRIERS || (barrier->arrivals && barrier->expected != expected) || may_overtake ||
        (machine->proving &&
         (!expected || expected % machine->input->launch.warp_size || (!id && machine->plan->group_barriers))))
        machine_give_up(machine, inst->loc, "it is not clear which threads meet at a named barrier");
    barrier->expected = expected;
    barrier->warps += starts_warp;
    if (inst->sub) {
        barrier->known = order_gather(group, &lane, 1, barrier->known);
        release(group, &(Meeting){.lanes = &lane, .count = 1});
    } else {
        VEC_PUSH(machine->arena, barrier->waiting, lane);
    }
    if (++barrier->arrivals == (expected ? expected : group->alive.count))
        complete_named(group, barrier);
}

static void arrive_all_at_named(Group *group, const Inst *inst, const Lanes *lanes)
{
    Machine *machine = group->machine;
    uint32_t width = machine->input->launch.warp_size, warp = NOBODY;
    if (!group->named_barriers)
        group->named_barriers = ARENA_ARRAY(machine->arena, NamedBarrier, NAMED_BARRIERS);
    order_next_epoch(group);
    EACH_LANE (lane, lanes) {
        arrive_at_named(group, inst, lane, lane / width != warp);
        warp = lane / width;
    }
}

/* A warp counts in full, though some of its lanes have returned or never were. */
static void complete_short_named(Group *group)
{
    for (unsigned id = 0; group->named_barriers && !group->machine->proving && id < NAMED_BARRIERS; id++) {
        NamedBarrier *barrier = &group->named_barriers[id];
        uint64_t counted = (uint64_t)barrier->warps * group->machine->input->launch.warp_size;
        if (barrier->waiting.count &&
            (barrier->expected ? counted >= barrier->expected : barrier->arrivals >= group->alive.count))
            complete_named(group, barrier);
    }
}

static void break_named(Group *group, const Strand *strand)
{
    uint32_t lane = lanes_first(&strand->lanes), other = 0;
    const Inst *inst = machine_inst(group->machine, strand->next);
    NamedBarrier *barrier = &group->named_barriers[group_operand(group, inst, 0, lane).bits % NAMED_BARRIERS];
    while (other + 1 < group->machine->lane_count && lanes_has(&strand->lanes, other))
        other++;
    report_divergence(group, strand->next, lane, other, place_of(group, other),
                      &(Meeting){barrier->waiting.items, barrier->waiting.count, true});
    complete_named(group, barrier);
}

/* Arriving and leaving */

bool collective_arrive(Group *group, Strand *strand)
{
    const Inst *inst = machine_inst(group->machine, strand->next);
    if (inst->op == OP_BARRIER && inst->scope == SCOPE_THREAD)
        return true;
    if (is_for_group(inst) && !group->strands.count && !group->has_stopped_lanes) {
        meet_as_group(group, strand);
        return true;
    }
    if (!is_for_group(inst)) {
        EACH_LANE (lane, &strand->lanes)
            group->waits_at[lane] = strand->next;
        if (inst->op == OP_NAMED_BARRIER)
            arrive_all_at_named(group, inst, &strand->lanes);
        else
            meet_in_warps(group, &strand->lanes, false);
        bool all_go = true;
        EACH_PACK (pack, &strand->lanes)
            all_go &= !(strand->lanes.packs[pack] & ~group->released.packs[pack]);
        if (all_go && group->released.count == strand->lanes.count) {
            lanes_clear(&group->released);
            return true;
        }
    }
    strand->state = STRAND_WAITING;
    group->scattered = true;
    group_add_strand(group, strand);
    move_released(group);
    return false;
}

static void meet_waiting_group(Group *group, uint32_t index)
{
    Strand *strand = group->strands.items[index];
    group->strands.items[index] = group->strands.items[--group->strands.count];
    meet_as_group(group, strand);
    strand->state = STRAND_READY;
    strand->next++;
    group_add_strand(group, strand);
}

bool collective_release(Group *group)
{
    VEC_EACH (strand, group->strands)
        if ((*strand)->state == STRAND_WAITING)
            meet_in_warps(group, &(*strand)->lanes, false);
    return move_released(group);
}

void collective_break_deadlock(Group *group)
{
    complete_short_named(group);
    if (move_released(group))
        return;
    /* Those who wait for a few are most likely what the whole group waits for. */
    uint32_t best = 0;
    uint64_t best_rank = UINT64_MAX;
    for (uint32_t i = 0; i < group->strands.count; i++) {
        ValueId value = group->strands.items[i]->next;
        uint64_t rank = (uint64_t)is_for_group(machine_inst(group->machine, value)) << 32 | value;
        if (rank < best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    Strand *strand = group->strands.items[best];
    const Inst *inst = machine_inst(group->machine, strand->next);
    if (is_for_group(inst))
        meet_waiting_group(group, best);
    else if (inst->op == OP_NAMED_BARRIER)
        break_named(group, strand);
    else
        meet_in_warps(group, &strand->lanes, true);
    move_released(group);
}
