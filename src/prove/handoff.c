/* Hand-offs between groups, through an atomic that one thread of each group, its leader, does at most once.
 *
 * A counter: what a group did before it released and took a ticket is ordered before what a group with a later
 * ticket does after it acquires. A flag: likewise before what a group does that has seen the flag change. */
#include "prove/phase.h"

typedef struct {
    Terms *terms;
    const Summary *summary;
    const Access *counter;
    Substitution as_leader; /* to the thread of the same group that takes the ticket */
    Term is_leader;
} Handoff;

/* Adding 0 is a common way to read atomically. */
static bool changes(const Terms *terms, const Access *access)
{
    return access->writes && access->increment != terms->zero;
}

/* False unless this atomic is the counter's only writer, and at most one thread of each group does it, once. */
static bool find_leader(Handoff *handoff, const Access *counter)
{
    Terms *terms = handoff->terms;
    const Summary *summary = handoff->summary;
    if (counter->touch != TOUCH_ATOMIC || !changes(terms, counter) || counter->event.nest ||
        counter->scope != SCOPE_DEVICE || summary->kernel->objects.items[counter->object].space != SPACE_GLOBAL ||
        summary->problem->semantics.only_intra_group)
        return false;
    handoff->counter = counter;
    handoff->is_leader = terms->truth;
    handoff->as_leader = (Substitution){};
    for (int d = 0; d < 3; d++) {
        Term id = pinned_value(terms, counter->event.guard, summary->local_id[d]);
        if (!id)
            return false;
        substitution_add(terms, &handoff->as_leader, summary->local_id[d], id);
        handoff->is_leader = term_and(terms, handoff->is_leader, term_eq(terms, summary->local_id[d], id));
    }
    VEC_EACH (other, summary->accesses)
        if (other != counter && other->object == counter->object && changes(terms, other) &&
            (other->touch == TOUCH_ATOMIC || other->event.order < counter->event.order))
            return false;
    return true;
}

static Term of_leader(Handoff *handoff, Term term)
{
    return term_substitute(handoff->terms, &handoff->as_leader, term);
}

static bool orders_global_memory(const Meeting *meeting)
{
    return meeting->clocks & (1U << (CLOCK_GROUP + SPACE_GLOBAL - SPACE_SHARED));
}

/* The thread and its leader both pass a barrier between the two places in the program. */
static Term meets_leader(Handoff *handoff, uint32_t after, uint32_t before)
{
    Terms *terms = handoff->terms;
    Term meets = handoff->is_leader;
    VEC_EACH (meeting, handoff->summary->meetings) {
        const Event *event = &meeting->event;
        if (!event->nest && event->order > after && event->order < before && orders_global_memory(meeting))
            meets = term_or(terms, meets, term_and(terms, event->guard, of_leader(handoff, event->guard)));
    }
    return meets;
}

/* The access comes before a release by the leader that precedes its ticket, or after an acquire that follows it. */
static Term is_fenced(Handoff *handoff, const Access *access, Order side)
{
    Terms *terms = handoff->terms;
    uint32_t ticket = handoff->counter->event.order, own = access->event.order;
    Term fenced = terms->falsity;
    VEC_EACH (fence, handoff->summary->fences) {
        uint32_t at = fence->event.order;
        bool is_between = side == ORDER_RELEASE ? own < at && at <= ticket : ticket <= at && at < own;
        bool is_foreign = handoff->summary->kernel->insts.items[fence->event.inst].op == OP_ATOMIC && at != ticket;
        if (!is_between || is_foreign || !(fence->order & side) || fence->scope != SCOPE_DEVICE || fence->event.nest ||
            !(fence->spaces & SPACE_BIT(SPACE_GLOBAL)))
            continue;
        Term meets = side == ORDER_RELEASE ? meets_leader(handoff, own, at) : meets_leader(handoff, at, own);
        fenced = term_or(terms, fenced, term_and(terms, meets, of_leader(handoff, fence->event.guard)));
    }
    return fenced;
}

/* A plain store may reset the counter once every group has its ticket, which its own race check then shows. */
static Term ticket_facts(Handoff *handoff, Term ticket, Term other)
{
    Terms *terms = handoff->terms;
    const Term *groups = handoff->summary->inputs.num_groups;
    Term first = handoff->counter->data,
         end = term_add(terms, first, term_mul(terms, groups[0], term_mul(terms, groups[1], groups[2])));
    Term last = term_plus(terms, end, -1), fits = term_in(terms, first, ticket->range);
    fits = term_and(terms, fits, term_in(terms, last, ticket->range));
    if (handoff->counter->limit)
        fits = term_all(
            terms, (Term[]){fits, term_nonnegative(terms, first), term_le(terms, last, handoff->counter->limit)}, 3);
    if (!summary_implies(handoff->summary, terms->truth, fits) || (fits->traits & TRAITS_VARYING))
        return nullptr;
    return term_all(terms,
                    (Term[]){term_le(terms, first, ticket), term_lt(terms, ticket, end), term_le(terms, first, other),
                             term_lt(terms, other, end), term_ne(terms, ticket, other)},
                    5);
}

/* No two groups write one word, and nothing else writes any. */
static bool is_flag(Handoff *handoff, Obligations *obligations)
{
    Terms *terms = handoff->terms;
    const Access *flag = handoff->counter;
    TwinKind kind = TWIN_OWN_COUNTERS | TWIN_OWN_GROUP;
    VEC_EACH (other, handoff->summary->accesses)
        if (other->object == flag->object && other != flag && (changes(terms, other) || other->bytes != flag->bytes))
            return false;
    Doubt doubt = {.rule = RULE_RACE, .insts = {flag->event.inst, flag->event.inst}};
    doubt_require(obligations, &doubt, term_eq(terms, flag->offset, twin_term(obligations, kind, flag->offset)));
    doubt_require(obligations, &doubt, twin_is_in_other_group(obligations, kind));
    summary_context(handoff->summary, flag->event.guard, &flag->offset, 1, &doubt.formulas);
    doubt_require_of_twin(obligations, &doubt, kind, flag->event.guard, &flag->offset, 1);
    return obligations_glance(obligations, &doubt);
}

/* The thread of `access` has acquired the flag at `address`, or the leader of its group did before they last met.
 * `address` is a variable, for the caller to replace. */
static Term has_acquired(Handoff *handoff, const Access *access, Term address)
{
    Terms *terms = handoff->terms;
    Term acquired = term_eq(terms, access->state[FLAG_ACQUIRED], address);
    Term exists = term_all(terms, handoff->summary->launch_facts.items, handoff->summary->launch_facts.count);
    VEC_EACH (meeting, handoff->summary->meetings) {
        const Event *event = &meeting->event;
        if (event->nest || event->order > access->event.order || !orders_global_memory(meeting) ||
            meeting->acquired == terms->zero)
            continue;
        TermList facts = {};
        summary_context(handoff->summary, event->guard, &meeting->acquired, 1, &facts);
        Term known = term_all(terms, facts.items + 1, facts.count - 1);
        Term leader_has =
            of_leader(handoff, term_and(terms, term_and(terms, event->guard, exists),
                                        term_implies(terms, known, term_eq(terms, meeting->acquired, address))));
        acquired = term_or(terms, acquired, term_and(terms, event->guard, leader_has));
    }
    return acquired;
}

static Term flag_orders(Handoff *handoff, Obligations *obligations, const Access *a, const Access *b)
{
    Terms *terms = handoff->terms;
    TwinKind kind = TWIN_OWN_COUNTERS | TWIN_OWN_GROUP;
    const Access *flag = handoff->counter;
    Term any = term_variable(terms, (Symbol){.name = "flag", .range = {-WIDE_BIT(100), WIDE_BIT(100)}});
    Term address = of_leader(handoff, flag_address(terms, flag->object, flag->offset)),
         sets = of_leader(handoff, flag->event.guard);
    Term a_sends = term_and(terms, sets, is_fenced(handoff, a, ORDER_RELEASE));
    Term b_sends = twin_term(obligations, kind, term_and(terms, sets, is_fenced(handoff, b, ORDER_RELEASE)));
    Term b_receives = term_replace(terms, twin_term(obligations, kind, has_acquired(handoff, b, any)), any, address);
    Term a_receives = term_replace(terms, has_acquired(handoff, a, any), any, twin_term(obligations, kind, address));
    return term_or(terms, term_and(terms, a_sends, b_receives), term_and(terms, b_sends, a_receives));
}

Term handoffs_leave_unordered(Obligations *obligations, const Access *a, const Access *b)
{
    Terms *terms = obligations->terms;
    const Summary *summary = obligations->summary;
    TwinKind kind = TWIN_OWN_COUNTERS | TWIN_OWN_GROUP;
    Handoff handoff = {.terms = terms, .summary = summary};
    Term unordered = terms->truth;
    if (!summary->fences.count || a->batch || b->batch ||
        summary->kernel->objects.items[a->object].space != SPACE_GLOBAL)
        return unordered;
    VEC_EACH (counter, summary->accesses) {
        if (!find_leader(&handoff, counter))
            continue;
        if (is_flag(&handoff, obligations)) {
            unordered = term_and(terms, unordered, term_not(terms, flag_orders(&handoff, obligations, a, b)));
            continue;
        }
        if (!counter->data || counter->increment != terms->one || (counter->offset->traits & TRAITS_VARYING))
            continue;
        Term ticket = of_leader(&handoff, counter->result), other = twin_term(obligations, kind, ticket);
        Term takes = of_leader(&handoff, counter->event.guard), facts = ticket_facts(&handoff, ticket, other);
        if (!facts)
            continue;
        /* The atomic is itself ordered before whatever acquires a later ticket. */
        Term a_released = a->event.inst == counter->event.inst ? terms->truth : is_fenced(&handoff, a, ORDER_RELEASE);
        Term b_released = b->event.inst == counter->event.inst
                              ? terms->truth
                              : twin_term(obligations, kind, is_fenced(&handoff, b, ORDER_RELEASE));
        Term a_first = term_all(terms,
                                (Term[]){term_lt(terms, ticket, other), a_released,
                                         twin_term(obligations, kind, is_fenced(&handoff, b, ORDER_ACQUIRE))},
                                3);
        Term b_first = term_all(
            terms, (Term[]){term_lt(terms, other, ticket), b_released, is_fenced(&handoff, a, ORDER_ACQUIRE)}, 3);
        Term both_take = term_and(terms, takes, twin_term(obligations, kind, takes));
        unordered = term_and(
            terms, unordered,
            term_implies(terms, both_take, term_and(terms, facts, term_not(terms, term_or(terms, a_first, b_first)))));
    }
    return unordered;
}
