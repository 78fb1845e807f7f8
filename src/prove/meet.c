/* Barriers, warp operations, fences and the waits for asynchronous copies. */
#include "prove/walker.h"

void walker_synchronise(Walker *walker)
{
    Term since = walker->unordered_since;
    walker->unordered_since = since ? term_common_conjuncts(walker->terms, since, walker->guard) : walker->guard;
    walker_forget(walker, OBJECTS_ANY, false);
}

static unsigned ordered_spaces(const Inst *inst)
{
    return inst->op == OP_FENCE || inst->spaces ? inst->spaces : SPACE_BIT(SPACE_GLOBAL);
}

void walker_acquire_flag(Walker *walker, Order order)
{
    const Inst *inst = walker_inst(walker);
    if ((order & ORDER_ACQUIRE) && inst->scope == SCOPE_DEVICE && (ordered_spaces(inst) & SPACE_BIT(SPACE_GLOBAL)))
        walker->state[FLAG_ACQUIRED] = walker->state[FLAG_SEEN];
}

void walker_fence(Walker *walker, Order order)
{
    const Inst *inst = walker_inst(walker);
    if (!walker->probing)
        VEC_PUSH(walker->arena, walker->summary->fences,
                 (Fence){walker_event(walker), order, inst->scope, ordered_spaces(inst)});
    if (inst->op != OP_ATOMIC) {
        walker_acquire_flag(walker, order);
        walker_fence_lock(walker, order);
    }
    walker_synchronise(walker);
}

void walker_record_meeting(Walker *walker, Meeting meeting)
{
    if (walker->probing)
        return;
    meeting.event = walker_event(walker);
    meeting.acquired = walker->state[FLAG_ACQUIRED];
    if (meeting.clocks) {
        uint32_t index = walker->summary->meetings.count;
        Symbol symbol = {.name = arena_printf(walker->arena, "meeting%u", index),
                         .range = {1, INT64_MAX},
                         .role = ROLE_PHASE,
                         .index = index};
        Term phase = walker_apply(walker, walker_symbol(walker, symbol), nullptr, walker->nest, 0);
        for (int clock = 0; clock < CLOCK_COUNT; clock++)
            if (meeting.clocks & (1U << clock))
                walker->state[clock] = phase;
    }
    VEC_PUSH(walker->arena, walker->summary->meetings, meeting);
}

static unsigned clocks_of(Scope scope, unsigned spaces)
{
    unsigned ordered = (spaces & ALL_SPACES) >> SPACE_SHARED, clocks = ordered << CLOCK_WARP;
    if (scope >= SCOPE_GROUP)
        clocks |= ordered << CLOCK_GROUP;
    return scope == SCOPE_DEVICE && (spaces & SPACE_BIT(SPACE_GLOBAL)) ? clocks | 1U << CLOCK_GRID : clocks;
}

static void barrier(Walker *walker, Scope scope, unsigned spaces)
{
    walker_record_meeting(walker, (Meeting){.scope = scope, .clocks = clocks_of(scope, spaces)});
    if (scope < SCOPE_GROUP) {
        walker_synchronise(walker);
        return;
    }
    bool orders_all = (spaces & SPACE_BIT(SPACE_SHARED)) && (spaces & SPACE_BIT(SPACE_GLOBAL));
    if (walker->unordered_since && orders_all && term_includes(walker->unordered_since, walker->guard))
        walker->unordered_since = nullptr;
    if (orders_all)
        walker->state[BATCHES_PUBLISHED] = walker->state[BATCHES_COMPLETE];
    walker_pass_barrier(walker, spaces);
}

/* The mask that the operation names, or nullptr if it takes whichever lanes are there. */
static Term named_mask(Walker *walker)
{
    const Inst *inst = walker_inst(walker), *mask = &walker->kernel->insts.items[inst->args[0]];
    if ((inst->flags & INST_UNMASKED) || (mask->op == OP_ACTIVE_MASK && mask->block == inst->block))
        return nullptr;
    return term_wrap(walker->terms, walker_bits(walker, inst->args[0]), range_of_bits(32, true));
}

static bool is_full(const Walker *walker, Term mask)
{
    return mask && term_is_const(mask) && mask->value == UINT32_MAX && walker->summary->inputs.warp_size <= 32;
}

/* An unknown value that the threads with equal `key` share. */
static Term shared_unknown(Walker *walker, Term key)
{
    Symbol symbol = {.range = walker_range(walker, walker->at), .traits = TRAIT_UNKNOWN};
    return walker_apply(walker, walker_symbol(walker, symbol), key, walker->nest, TRAIT_GROUP);
}

static Term shuffled(Walker *walker, Term source)
{
    Terms *terms = walker->terms;
    const Summary *summary = walker->summary;
    Term value = walker_bits(walker, walker_inst(walker)->args[1]);
    Term thread = term_add_scaled(terms, source, summary->inputs.warp_size, summary_warp(summary));
    if (value->traits & TRAIT_PLACEHOLDER) /* which does not show how it depends on the thread */
        return shared_unknown(walker, thread);
    if (!(value->traits & TRAIT_THREAD))
        return value;
    /* That the source exists, and gets here, is an obligation. */
    if (summary_linear_id(summary) == summary->local_id[0] &&
        (summary->problem->semantics.rules & RULE_BIT(RULE_DIVERGENCE)))
        return term_replace(terms, value, summary->local_id[0], thread);
    return shared_unknown(walker, thread);
}

/* The one bit in which the lane that the shuffle reads differs from the thread's own, or 0. */
static unsigned butterfly_distance(Walker *walker, const Inst *shuffle)
{
    Terms *terms = walker->terms;
    Term mask = term_wrap(terms, walker_bits(walker, shuffle->args[0]), range_of_bits(32, true));
    Term source = walker_bits(walker, shuffle->args[2]), lane = summary_lane(walker->summary);
    if ((shuffle->flags & INST_UNMASKED) || !is_full(walker, mask) ||
        !(walker->summary->problem->semantics.rules & RULE_BIT(RULE_DIVERGENCE)))
        return 0;
    for (unsigned distance = 1; distance < walker->summary->inputs.warp_size; distance *= 2)
        if (source == term_bitxor(terms, lane, term_const(terms, distance)))
            return distance;
    return 0;
}

static bool commutes(const Inst *inst)
{
    if (inst->op == OP_MATH)
        return inst->sub == MATH_fmin || inst->sub == MATH_fmax;
    return inst->op == OP_FADD || inst->op == OP_FMUL || inst->op == OP_ADD || inst->op == OP_AND ||
           inst->op == OP_OR || (inst->op >= OP_UMIN && inst->op <= OP_SMAX);
}

static ValueId beneath_casts(const Kernel *kernel, ValueId value)
{
    while (kernel->insts.items[value].op == OP_BITCAST)
        value = kernel->insts.items[value].args[0];
    return value;
}

Term walker_butterfly(Walker *walker)
{
    Terms *terms = walker->terms;
    const Kernel *kernel = walker->kernel;
    const Inst *inst = walker_inst(walker);
    for (unsigned side = 0; commutes(inst) && inst->type != TYPE_I1 && side < 2; side++) {
        const Inst *shuffle = &kernel->insts.items[beneath_casts(kernel, inst->args[side])];
        if (shuffle->op != OP_SHUFFLE || shuffle->block != inst->block ||
            beneath_casts(kernel, shuffle->args[1]) != beneath_casts(kernel, inst->args[!side]))
            continue;
        Term own = walker_bits(walker, inst->args[!side]);
        unsigned distance = own->traits & (TRAIT_UNKNOWN | TRAIT_DATA) ? butterfly_distance(walker, shuffle) : 0;
        if (!distance || !(own->traits & TRAIT_THREAD))
            continue;
        Term shared = term_map_get(&walker->symmetries, own);
        shared = term_const(terms, distance | (shared ? shared->value : 0));
        Term result = shared_unknown(
            walker, term_bitand(terms, summary_linear_id(walker->summary), term_const(terms, ~shared->value)));
        term_map_put(walker->arena, &walker->symmetries, result, shared);
        return result;
    }
    return nullptr;
}

static Term ballot(Walker *walker)
{
    Terms *terms = walker->terms;
    Term votes = shared_unknown(walker, summary_warp(walker->summary)),
         vote = walker_bits(walker, walker_inst(walker)->args[1]);
    Term args[] = {term_wrap(terms, votes, range_of_bits(32, true)), summary_lane(walker->summary)};
    if (walker->kernel->insts.items[walker_inst(walker)->args[1]].type == TYPE_I1)
        walker_define(walker, votes, walker->guard,
                      term_eq(terms, term_apply(terms, walker->summary->bit_at, args, 2), vote));
    return votes;
}

static Term warp_operation(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    Meeting meeting = {.scope = SCOPE_WARP, .mask = named_mask(walker)};
    if (inst->op == OP_SHUFFLE)
        meeting.source = term_wrap(walker->terms, walker_bits(walker, inst->args[2]), range_of_bits(32, true));
    if (inst->op == OP_WARP_SYNC && meeting.mask)
        meeting.clocks = is_full(walker, meeting.mask) ? clocks_of(SCOPE_WARP, ALL_SPACES) : 1U << CLOCK_TILE;
    /* Before masks, reading a lane that was not there gave an unspecified value, and was no fault. */
    bool is_checked = meeting.mask;
    if (is_checked)
        walker_record_meeting(walker, meeting);
    if (inst->op == OP_WARP_SYNC)
        walker_synchronise(walker);
    if (inst->op == OP_WARP_SYNC || !walker->slice.used[walker->at])
        return nullptr;
    if (inst->op == OP_SHUFFLE && is_checked)
        return shuffled(walker, meeting.source);
    if (inst->op == OP_BALLOT && is_full(walker, meeting.mask) && inst->type == TYPE_I32)
        return ballot(walker);
    if (inst->op != OP_SHUFFLE && inst->op != OP_MATCH && is_full(walker, meeting.mask))
        return shared_unknown(walker, summary_warp(walker->summary));
    return walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
}

/* Whether only part of a subgroup may take part, as a shader allows. Which part is then the device's choice. */
static bool may_be_partial(Walker *walker)
{
    Terms *terms = walker->terms;
    const Summary *summary = walker->summary;
    Term guard = walker->guard;
    if (!(walker_inst(walker)->flags & INST_UNMASKED) || !(guard->traits & (TRAIT_THREAD | TRAIT_PLACEHOLDER)))
        return false;
    if ((guard->traits & TRAIT_PLACEHOLDER) || summary_linear_id(summary) != summary->local_id[0])
        return true;
    Term lane = term_variable(
        terms, (Symbol){.name = "lane", .range = {0, summary->inputs.warp_size - 1}, .traits = TRAIT_LOOP});
    Term other = term_add_scaled(terms, lane, summary->inputs.warp_size, summary_warp(summary));
    Term exists = term_lt(terms, other, summary->inputs.local_size[0]);
    return !summary_implies(summary, guard,
                            term_implies(terms, exists, term_replace(terms, guard, summary->local_id[0], other)));
}

static Term collect(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    if (may_be_partial(walker))
        return walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
    walker_record_meeting(walker, (Meeting){.scope = inst->scope});
    bool is_shared = inst->imm == COLLECT_REDUCE;
    if (inst->imm == COLLECT_BROADCAST && walker->slice.used[walker->at])
        is_shared = !(walker_bits(walker, inst->args[1])->traits & (TRAIT_THREAD | TRAIT_PLACEHOLDER));
    if (!is_shared)
        return walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
    return shared_unknown(walker, inst->scope == SCOPE_WARP ? summary_warp(walker->summary) : nullptr);
}

static void named_barrier(Walker *walker)
{
    Terms *terms = walker->terms;

    Term threads = inputs_threads(terms, &walker->summary->inputs);
    Term is_plain = term_eq(terms, walker_operand(walker, 1, true), threads);
    if (walker_inst(walker)->sub || (walker_operand(walker, 0, true)->traits & TRAIT_THREAD))
        is_plain = terms->falsity;
    walker_gap(walker, term_not(terms, is_plain),
               "a barrier for part of the block is proved only where the launch and the addresses are fixed");
    barrier(walker, SCOPE_GROUP, ALL_SPACES);
}

Term walker_meet(Walker *walker)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Term *state = walker->state;
    switch (inst->op) {
    case OP_BARRIER:
        if (may_be_partial(walker))
            break;
        barrier(walker, inst->scope, inst->spaces);
        if (!inst->sub)
            return nullptr;
        break;
    case OP_NAMED_BARRIER: named_barrier(walker); return nullptr;
    case OP_COLLECT: return walker_typed(walker, collect(walker));
    case OP_FENCE: walker_fence(walker, inst->order); return nullptr;
    case OP_ASYNC_COMMIT: state[BATCHES_CLOSED] = term_plus(terms, state[BATCHES_CLOSED], 1); return nullptr;
    case OP_ASYNC_WAIT: state[BATCHES_COMPLETE] = term_plus(terms, state[BATCHES_CLOSED], -(Wide)inst->imm); break;
    case OP_GROUP_WAIT: {
        Term event = walker_operand(walker, 0, true), next = term_plus(terms, state[BATCHES_COMPLETE], 1);
        Meeting meeting = {.scope = SCOPE_GROUP};
        VEC_PUSH(walker->arena, meeting.agreed, event);
        walker_record_meeting(walker, meeting);
        state[BATCHES_COMPLETE] = term_ite(terms, term_eq(terms, event, next), next, state[BATCHES_COMPLETE]);
        break;
    }
    default: {
        Term value = warp_operation(walker);
        return value ? walker_typed(walker, value) : nullptr;
    }
    }
    walker_synchronise(walker);
    return nullptr;
}
