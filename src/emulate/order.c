#include "emulate/machine.h"

static uint32_t actor_of(const Machine *machine, uint32_t lane)
{
    return machine->order.lanes_per_actor == 1 ? lane : lane / machine->order.lanes_per_actor;
}

static uint32_t actor_count(const Machine *machine)
{
    return actor_of(machine, machine->lane_count - 1) + 1;
}

static Knowledge *knowledge_of(const Group *group, uint32_t lane)
{
    return &group->order.knowledge[actor_of(group->machine, lane)];
}

void order_init(Machine *machine)
{
    RunOrder *order = &machine->order;
    uint32_t lockstep = machine->options->semantics.lockstep;
    order->lanes_per_actor = lockstep ? lockstep : 1;
    order->uses_facts = machine->plan->orders_warps || machine->plan->orders_threads;
    VEC_PUSH(machine->arena, order->epochs, (Epoch){});
    VEC_PUSH(machine->arena, order->facts, (Fact){});
}

void order_next_epoch(Group *group)
{
    RunOrder *order = &group->machine->order;
    order->epoch = order->epochs.count;
    VEC_PUSH(group->machine->arena, order->epochs, (Epoch){group->serial, group->order.barriers_passed});
}

const Epoch *order_epoch(const Machine *machine, uint32_t epoch)
{
    if (epoch & EPOCH_OF_BATCH)
        epoch = machine->order.batches.items[epoch & ~EPOCH_OF_BATCH].opened;
    return &machine->order.epochs.items[epoch];
}

void order_start_group(Group *group)
{
    Machine *machine = group->machine;
    Knowledge *knowledge = group->order.knowledge;
    if (knowledge)
        memset(knowledge, 0, actor_count(machine) * sizeof *knowledge);
    else if (machine->order.uses_facts)
        knowledge = ARENA_ARRAY(machine->arena, Knowledge, actor_count(machine));
    uint32_t epoch = machine->order.epochs.count;
    group->order =
        (GroupOrder){epoch, .settled = epoch, .lanes_at_barrier = machine->lane_count, .knowledge = knowledge};
    group->serial = machine->order.histories.count;
    VEC_PUSH(machine->arena, machine->order.histories, (History){.id = {group->id[0], group->id[1], group->id[2]}});
    order_next_epoch(group);
}

void order_finish_group(Group *group)
{
    Machine *machine = group->machine;
    machine->order.histories.items[group->serial].finished = true;
    if (!machine->plan->releases && machine->live_groups == 1)
        machine->order.facts.count = 1;
}

/* Facts */

static FactId add_fact(Machine *machine, Fact fact)
{
    VEC_PUSH(machine->arena, machine->order.facts, fact);
    return machine->order.facts.count - 1;
}

static FactId join_within(Machine *machine, FactId a, FactId b, unsigned spaces)
{
    const Fact *facts = machine->order.facts.items;
    if (!a && !b)
        return 0;
    uint32_t epoch = facts[a].epoch > facts[b].epoch ? facts[a].epoch : facts[b].epoch;
    return add_fact(machine, (Fact){.epoch = epoch, .parents = {a, b}, .spaces = (uint8_t)spaces});
}

static FactId join(Machine *machine, FactId a, FactId b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return join_within(machine, a, b, ALL_SPACES);
}

static FactId limited_to(Machine *machine, FactId fact, unsigned spaces)
{
    return (spaces & ALL_SPACES) == ALL_SPACES ? fact : join_within(machine, fact, 0, spaces);
}

static bool left_before(const Machine *machine, uint32_t group, Event event)
{
    const uint32_t *left_at = machine->order.histories.items[group].left_at;
    return left_at && event.lane != NOBODY && event.epoch >= left_at[actor_of(machine, event.lane)];
}

static bool fact_covers(const Machine *machine, const Fact *fact, uint32_t group, Event event)
{
    if (fact->kind == FACT_JOIN || fact->group != group)
        return false;
    if (fact->kind == FACT_BARRIER)
        return !left_before(machine, group, event);
    if (event.lane == NOBODY)
        return !fact->inst;
    uint32_t actor = actor_of(machine, event.lane);
    return actor / PACK == fact->pack && ((fact->actors >> (actor % PACK)) & 1) &&
           (!fact->inst || fact->inst == event.inst);
}

/* Looks below `root` for a fact that covers `event`, or else for `target` itself. */
static bool search(Machine *machine, FactId root, Event event, unsigned spaces, FactId target)
{
    RunOrder *order = &machine->order;
    uint32_t group = order->epochs.items[event.epoch].group, mark = ++order->searches;
    order->search.count = 0;
    VEC_PUSH(machine->arena, order->search, root);
    while (order->search.count) {
        FactId id = order->search.items[--order->search.count];
        Fact *fact = &order->facts.items[id];
        if (fact->epoch <= event.epoch || fact->visited == mark || !(fact->spaces & spaces))
            continue;
        if (target ? id == target : fact_covers(machine, fact, group, event))
            return true;
        fact->visited = mark;
        machine->run.work++;
        VEC_PUSH(machine->arena, order->search, fact->parents[0]);
        VEC_PUSH(machine->arena, order->search, fact->parents[1]);
    }
    return false;
}

bool order_knows_fact(Group *group, uint32_t lane, FactId fact)
{
    Event before = {.epoch = group->machine->order.facts.items[fact].epoch - 1};
    return search(group->machine, knowledge_of(group, lane)->parts[KNOWN], before, ALL_SPACES, fact);
}

/* In lock-step, the two sides of a branch do not race, but either may go first, which a proof cannot follow. */
static bool precedes_in_warp(Machine *machine, Event event, ValueId inst)
{
    if (event.inst == inst)
        return event.epoch != machine->order.epoch;
    if (!machine->proving)
        return true;
    BlockId from = machine_inst(machine, event.inst)->block, to = machine_inst(machine, inst)->block;
    if (from > to) /* it was in an earlier iteration */
        return true;
    uint64_t key = (uint64_t)from << 32 | to;
    Word answer = table_get(&machine->paths, key);
    if (!answer.number) {
        answer.number = 1 + (uint64_t)plan_leads_to(machine->arena, machine->kernel, from, to);
        table_put(machine->arena, &machine->paths, key, answer);
    }
    return answer.number == 2;
}

/* Whether the instruction is an access that nothing orders against threads as far `apart` as this. */
static bool is_incoherent(const Machine *machine, ValueId value, Scope apart)
{
    const Inst *inst = machine_inst(machine, value);
    return inst->scope && inst->scope <= apart && (inst->op == OP_LOAD || inst->op == OP_STORE);
}

static bool cannot_be_ordered(const Group *group, uint32_t owner, Event event, uint32_t lane, ValueId inst)
{
    const Machine *machine = group->machine;
    if (!machine->plan->incoherent ||
        (owner == group->serial && actor_of(machine, event.lane) == actor_of(machine, lane)))
        return false;
    uint32_t warp = machine->input->launch.warp_size;
    Scope apart = owner != group->serial ? SCOPE_DEVICE : event.lane / warp == lane / warp ? SCOPE_WARP : SCOPE_GROUP;
    return is_incoherent(machine, event.inst, apart) || is_incoherent(machine, inst, apart);
}

bool order_precedes(Group *group, Event event, Space space, uint32_t lane, ValueId inst)
{
    Machine *machine = group->machine;
    bool is_copy = event.epoch & EPOCH_OF_BATCH;
    uint32_t owner = order_epoch(machine, event.epoch)->group;
    if (owner != group->serial && (space == SPACE_SHARED || machine->options->semantics.only_intra_group))
        return true;
    if (cannot_be_ordered(group, owner, event, lane, inst))
        return false;
    if (is_copy) {
        event.epoch = machine->order.batches.items[event.epoch & ~EPOCH_OF_BATCH].completed;
        if (!event.epoch)
            return false;
    }
    if (owner == group->serial) {
        if (event.lane == lane || event.lane == NOBODY)
            return true;
        if (event.epoch < group->order.barrier[space] && !left_before(machine, owner, event))
            return true;
        if (lane != NOBODY && actor_of(machine, lane) == actor_of(machine, event.lane))
            return is_copy || precedes_in_warp(machine, event, inst);
    } else if (event.epoch < machine->order.histories.items[owner].grid_barrier &&
               !left_before(machine, owner, event)) {
        return true;
    }
    if (!machine->order.uses_facts)
        return false;
    FactId known = lane == NOBODY ? group->order.known_to_all : knowledge_of(group, lane)->parts[KNOWN];
    return search(machine, known, event, SPACE_BIT(space), 0);
}

/* Meetings */

static FactId actors_fact(Group *group, uint32_t pack, Mask actors, FactId parent)
{
    return add_fact(group->machine, (Fact){.epoch = group->machine->order.epoch,
                                           .group = group->serial,
                                           .parents = {parent},
                                           .pack = pack,
                                           .actors = actors,
                                           .kind = FACT_ACTORS,
                                           .spaces = ALL_SPACES});
}

static FactId gather_part(Group *group, const uint32_t *lanes, uint32_t count, unsigned part, FactId all)
{
    FactId previous = 0;
    for (uint32_t i = 0; i < count; i++) {
        FactId own = knowledge_of(group, lanes[i])->parts[part];
        if (own != previous)
            all = join(group->machine, all, own);
        previous = own;
    }
    return all;
}

FactId order_gather(Group *group, const uint32_t *lanes, uint32_t count, FactId also)
{
    FactId all = gather_part(group, lanes, count, KNOWN, also);
    Mask actors = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t actor = actor_of(group->machine, lanes[i]);
        actors |= (Mask)1 << (actor % PACK);
        if (i + 1 == count || actor_of(group->machine, lanes[i + 1]) / PACK != actor / PACK) {
            all = actors_fact(group, actor / PACK, actors, all);
            actors = 0;
        }
    }
    return all;
}

void order_learn(Group *group, uint32_t lane, FactId fact)
{
    FactId *known = &knowledge_of(group, lane)->parts[KNOWN];
    *known = join(group->machine, *known, fact);
}

/* Teaches the lanes `all`, which holds all that they know. A fence before the meeting then serves another lane's
 * atomic after it, and the reverse. The memory models do not promise that, but devices do, and much code relies on it.
 */
static void share(Group *group, const uint32_t *lanes, uint32_t count, FactId all, unsigned spaces)
{
    Machine *machine = group->machine;
    FactId taught = limited_to(machine, all, spaces), before = 0, after = taught;
    for (uint32_t i = 0; i < count; i++) {
        FactId *known = &knowledge_of(group, lanes[i])->parts[KNOWN];
        if (taught != all && *known != before && *known != after)
            after = join(machine, before = *known, taught);
        *known = after;
    }
    for (unsigned part = KNOWN + 1; machine->plan->releases && part < KNOWLEDGE_PARTS; part++) {
        FactId joined = gather_part(group, lanes, count, part, 0);
        for (uint32_t i = 0; i < count; i++)
            knowledge_of(group, lanes[i])->parts[part] = joined;
    }
}

void order_meet(Group *group, const uint32_t *lanes, uint32_t count, unsigned spaces)
{
    if (!(spaces & ALL_SPACES) || !group->machine->order.uses_facts)
        return;
    order_next_epoch(group);
    share(group, lanes, count, order_gather(group, lanes, count, 0), spaces);
}

/* Notes the actors that are gone, whose last accesses this barrier does not order. */
static void note_leavers(Group *group)
{
    Machine *machine = group->machine;
    History *history = &machine->order.histories.items[group->serial];
    shadow_before_partial_barrier(group);
    if (!history->left_at) {
        history->left_at = ARENA_ARRAY(machine->arena, uint32_t, actor_count(machine));
        memset(history->left_at, 0xff, actor_count(machine) * sizeof(uint32_t));
    }
    for (uint32_t actor = 0, lane = 0; lane < machine->lane_count; actor++) {
        bool alive = false;
        for (; lane < machine->lane_count && actor_of(machine, lane) == actor; lane++)
            alive |= lanes_has(&group->alive, lane);
        if (!alive && history->left_at[actor] == UINT32_MAX)
            history->left_at[actor] = group->order.barrier[SPACE_SHARED];
    }
}

void order_barrier(Group *group, unsigned spaces)
{
    Machine *machine = group->machine;
    GroupOrder *order = &group->order;
    if (group->alive.count < order->lanes_at_barrier && machine->kernel->language == LANGUAGE_CUDA)
        note_leavers(group);
    order->lanes_at_barrier = group->alive.count;
    order->barriers_passed++;
    order_next_epoch(group);
    for (unsigned space = 0; space < COUNT_OF(order->barrier); space++)
        if (spaces & SPACE_BIT(space))
            order->barrier[space] = machine->order.epoch;
    if ((spaces & SPACE_BIT(SPACE_SHARED)) && !machine->order.histories.items[group->serial].left_at)
        order->settled = machine->order.epoch;
    if (!machine->order.uses_facts || !(spaces & ALL_SPACES))
        return;
    uint32_t count = 0, *lanes = machine->members;
    EACH_LANE (lane, &group->alive)
        lanes[count++] = lane;
    FactId all = add_fact(machine, (Fact){.epoch = machine->order.epoch,
                                          .group = group->serial,
                                          .parents = {gather_part(group, lanes, count, KNOWN, 0)},
                                          .kind = FACT_BARRIER,
                                          .spaces = ALL_SPACES});
    order->known_to_all = join(machine, order->known_to_all, limited_to(machine, all, spaces));
    share(group, lanes, count, all, spaces);
}

void order_grid_barrier(Group *group, FactId all)
{
    group->machine->order.histories.items[group->serial].grid_barrier = group->order.barrier[SPACE_GLOBAL];
    for (uint32_t actor = 0; all && actor < actor_count(group->machine); actor++)
        group->order.knowledge[actor].parts[KNOWN] = all;
    group->order.known_to_all = all;
}

FactId order_join_group(Group *group, FactId all)
{
    return join(group->machine, all, group->order.known_to_all);
}

/* Release and acquire */

static void acquire(Group *group, Knowledge *knowledge, const FactId seen[2], Scope scope, unsigned spaces)
{
    Machine *machine = group->machine;
    FactId gained = scope == SCOPE_DEVICE ? join(machine, seen[0], seen[1]) : seen[0];
    knowledge->parts[KNOWN] = join(machine, knowledge->parts[KNOWN], limited_to(machine, gained, spaces));
}

void order_fence(Group *group, const Inst *inst, const Lanes *lanes)
{
    Machine *machine = group->machine;
    if (!machine->plan->releases || inst->scope == SCOPE_THREAD)
        return;
    order_next_epoch(group);
    EACH_LANE (lane, lanes) {
        Knowledge *knowledge = knowledge_of(group, lane);
        if (inst->order & ORDER_ACQUIRE)
            acquire(group, knowledge, &knowledge->parts[SEEN_IN_GROUP], inst->scope, inst->spaces);
        if (!(inst->order & ORDER_RELEASE))
            continue;
        FactId done = limited_to(machine, order_gather(group, &lane, 1, 0), inst->spaces);
        for (unsigned part = RELEASED_TO_GROUP; part <= RELEASED_TO_GROUP + (inst->scope == SCOPE_DEVICE); part++)
            knowledge->parts[part] = join(machine, knowledge->parts[part], done);
    }
}

void order_publish(Group *group, const uint32_t *lanes, uint32_t count)
{
    FactId released = group->machine->plan->releases ? gather_part(group, lanes, count, RELEASED_TO_GROUP, 0) : 0;
    for (uint32_t i = 0; released && i < count; i++)
        order_learn(group, lanes[i], released);
}

/* A location has one release sequence for the whole device, and one for each group. */
static uint64_t sequence_key(const Group *group, int64_t at, bool for_device)
{
    return for_device ? (uint64_t)at : mix_pair((uint64_t)at, group->serial);
}

void order_atomic_read(Group *group, const Inst *inst, uint32_t lane, const Store *store, int64_t at)
{
    Knowledge *knowledge = knowledge_of(group, lane);
    FactId seen[2];
    for (unsigned wide = 0; wide < 2; wide++) {
        seen[wide] = (FactId)table_get(&store->sequences, sequence_key(group, at, wide)).number;
        FactId *part = &knowledge->parts[SEEN_IN_GROUP + wide];
        if (*part != seen[wide] && group->machine->order.facts.items[*part].parents[1] != seen[wide])
            *part = join(group->machine, *part, seen[wide]);
    }
    if (inst->order & ORDER_ACQUIRE)
        acquire(group, knowledge, seen, inst->scope, ALL_SPACES);
}

void order_atomic_write(Group *group, ValueId value, uint32_t lane, Store *store, int64_t at)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    const Knowledge *knowledge = knowledge_of(group, lane);
    uint32_t actor = actor_of(machine, lane);
    for (unsigned wide = 0; wide < 2; wide++) {
        uint64_t key = sequence_key(group, at, wide);
        FactId earlier = (FactId)table_get(&store->sequences, key).number;
        FactId released = knowledge->parts[RELEASED_TO_GROUP + wide];
        bool releases = (inst->order & ORDER_RELEASE) && (!wide || inst->scope == SCOPE_DEVICE);
        if (!releases && !released && (!earlier || inst->sub != ATOMIC_STORE))
            continue;
        /* Whoever sees this atomic comes after it, though it follows the fence. */
        Fact fact = {.epoch = machine->order.epochs.count,
                     .group = group->serial,
                     .parents = {inst->sub == ATOMIC_STORE ? 0 : earlier,
                                 releases ? join(machine, released, knowledge->parts[KNOWN]) : released},
                     .pack = actor / PACK,
                     .actors = (Mask)1 << (actor % PACK),
                     .inst = releases ? 0 : value,
                     .kind = FACT_ACTORS,
                     .spaces = ALL_SPACES};
        table_put(machine->arena, &store->sequences, key, (Word){.number = add_fact(machine, fact)});
    }
}

/* Asynchronous copies */

uint32_t order_open_batch(Group *group)
{
    RunOrder *order = &group->machine->order;
    VEC_PUSH(group->machine->arena, order->batches, (Batch){.opened = order->epoch});
    return EPOCH_OF_BATCH | (order->batches.count - 1);
}

void order_complete_batch(Group *group, uint32_t batch)
{
    RunOrder *order = &group->machine->order;
    order->batches.items[batch & ~EPOCH_OF_BATCH].completed = order->epoch;
}
