/* A loop is unrolled if it is short and needs to be, and is otherwise walked once for an arbitrary iteration.
 *
 * That takes three passes. The first, on placeholders, finds the recurrences. The second, on their closed forms,
 * finds when the loop goes round again, and shows by induction that its counters do not wrap. The third records. */
#include "prove/carried.h"

enum {
    MOST_GEOMETRIC_TRIPS = 66,
    MOST_PLAIN_TRIPS = 33,
    MOST_ASYNC_TRIPS = 130,
    MOST_UNROLLED_SIZE = 200'000,
    MOST_COPIES = 1200,
    LONGEST_SEARCH = 32,
    MOST_TEST_WEIGHT = 400
};

static void forget_changes(Walker *walker, LoopId loop)
{
    const LoopEffects *effects = &walker->slice.loops[loop];
    if (effects->synchronises)
        walker_synchronise(walker);
    else if (effects->meets)
        walker_pass_barrier(walker, 0);
    walker_forget(walker, effects->written, true);
}

static Term enter_nest(Walker *walker, Wide most)
{
    Nest *nest = ARENA_NEW(walker->arena, Nest);
    Symbol symbol = {.name = arena_printf(walker->arena, "k%u", walker->summary->counters.count),
                     .range = {0, wide_max(most, 1)},
                     .traits = TRAIT_LOOP,
                     .role = ROLE_COUNTER,
                     .has_likely = true};
    *nest = (Nest){walker->nest, term_apply(walker->terms, walker_symbol(walker, symbol), nullptr, 0),
                   walker->nest ? walker->nest->depth + 1 : 1};
    walker->nest = nest;
    if (!walker->probing)
        VEC_PUSH(walker->arena, walker->summary->counters, nest->counter);
    return nest->counter;
}

/* Walks an iteration in the innermost nest, and then undoes everything, the nest too. */
static Edge probe(Walker *walker, LoopId loop, Term guard, Term *slots)
{
    uint32_t edges = walker->edges.count, pins = walker->pins.count;
    Contents *contents = walker->contents;
    Term unordered_since = walker->unordered_since;
    walker->contents = arena_copy(walker->arena, contents, walker->kernel->objects.count * sizeof(Contents));
    walker->guard = guard;
    forget_changes(walker, loop);
    walker->probing++;
    Edge back = walker_iterate(walker, loop, guard, slots);
    walker->probing--;
    for (; walker->edges.count > edges; walker->edges.count--) {
        const Edge *edge = &walker->edges.items[walker->edges.count - 1];
        if (!loop_contains(&walker->kernel->loops.items[loop], edge->target))
            walker->last_edge[edge->target] = edge->previous;
    }
    walker->pins.count = pins;
    walker->contents = contents;
    walker->unordered_since = unordered_since;
    walker->nest = walker->nest->outer;
    return back;
}

static void find_recurrence(Recurrence *recurrence, Walker *walker, LoopId loop, Edge entry)
{
    Term *slots = recurrence_start(recurrence, walker, loop, entry);
    walker->probing++;
    enter_nest(walker, MOST_ITERATIONS);
    walker->probing--;
    Edge back = probe(walker, loop, entry.guard, slots);
    recurrence_solve(recurrence, back, term_conjuncts_beyond(walker->terms, back.guard, entry.guard));
}

/* Unrolling */

/* A search that narrows a short, fixed range by halves ends within this many steps. 0 for any other loop. */
static unsigned steps_of_search(const Recurrence *recurrence)
{
    const LoopEffects *effects = &recurrence->walker->slice.loops[recurrence->loop];
    unsigned ends = 0, steps = 0;
    VEC_EACH (carried, recurrence->values) {
        if (!carried->controls)
            continue;
        if (carried->form != FORM_UNKNOWN || !term_is_const(carried->start) ||
            !range_within(carried->start->range, (Range){0, LONGEST_SEARCH}))
            return 0;
        ends++;
        steps = (unsigned)wide_max(steps, wide_bits(carried->start->value) + 1);
    }
    return ends == 2 && !effects->meets && !effects->written ? steps : 0;
}

static uint32_t trips_to_unroll(const Recurrence *recurrence)
{
    const Walker *walker = recurrence->walker;
    const LoopEffects *effects = &walker->slice.loops[recurrence->loop];
    uint32_t most = effects->favours_unrolling ? MOST_PLAIN_TRIPS : 2;
    VEC_EACH (carried, recurrence->values) {
        bool is_closed = carried->form == FORM_AFFINE || carried->form == FORM_RING || carried->form == FORM_CARRY ||
                         carried->form == FORM_PERIODIC || carried->form == FORM_TRAILING;
        if (carried->slot == BATCHES_CLOSED && (carried->form == FORM_UNKNOWN || carried->form == FORM_DRIFTING))
            most = (uint32_t)wide_max(most, MOST_ASYNC_TRIPS);
        if (is_closed || !carried->phi || type_is_float(walker->kernel->insts.items[carried->phi].type))
            continue;
        bool is_index = walker->slice.need[carried->phi] == NEED_INDEX;
        most = (uint32_t)wide_max(most, carried->controls ? MOST_GEOMETRIC_TRIPS : is_index * MOST_PLAIN_TRIPS);
    }
    if (effects->asserts && effects->written)
        most = MOST_COPIES;
    uint32_t affordable = (uint32_t)wide_min(MOST_UNROLLED_SIZE / (effects->size + 1), MOST_COPIES) / walker->copies;
    uint32_t trips = recurrence_trips(recurrence, (uint32_t)wide_min(most, wide_max(affordable, 2)));
    trips = trips ? trips : (uint32_t)wide_min(steps_of_search(recurrence), affordable);
    /* A value that halves is soon 0 for good, and the rest of the loop is then simple. */
    for (uint32_t i = 0; !trips && i < recurrence->values.count; i++) {
        const Carried *carried = &recurrence->values.items[i];
        if (carried->form == FORM_HALVING && walker->slice.need[carried->phi] == NEED_INDEX &&
            carried->start->range.lo >= 0 && wide_bits(carried->start->range.hi) <= wide_min(affordable, 16))
            trips = wide_bits(carried->start->range.hi);
    }
    return trips;
}

/* Whether a size limit rules the guard out, because it has an input reach 2^30. */
static bool is_past_size_limit(Walker *walker, Term guard, Term outer)
{
    Term inner = term_conjuncts_beyond(walker->terms, guard, outer);
    for (uint32_t i = 0; walker->with_size_limits && i < term_conjunct_count(inner); i++) {
        Term part = term_conjunct(inner, i);
        if (part->kind == TERM_GE && term_constant(part->args[0]) <= -WIDE_BIT(30) &&
            summary_limit(walker->summary, outer, term_plus(walker->terms, part->args[0], WIDE_BIT(30)), 30))
            return true;
    }
    return false;
}

/* Returns the edge into the iterations that are left. */
static Edge unroll(Walker *walker, LoopId loop, Edge entry, uint32_t trips)
{
    Term outer = entry.guard;
    uint32_t copies = walker->copies;
    walker->copies *= trips > 1 ? trips - 1 : 1;
    for (uint32_t trip = 0; trip < trips && entry.guard != walker->terms->falsity; trip++) {
        entry = walker_iterate(walker, loop, entry.guard, entry.slots);
        if (trip >= 16 && is_past_size_limit(walker, entry.guard, outer))
            entry.guard = walker->terms->falsity;
    }
    walker->copies = copies;
    if (entry.guard != walker->terms->falsity &&
        summary_implies(walker->summary, outer, term_not(walker->terms, entry.guard)))
        entry.guard = walker->terms->falsity;
    return entry;
}

/* The arbitrary iteration */

typedef struct {
    Term counter;
    Term proceeds; /* the part of the condition for going round again that later passes can use */
    bool is_whole; /* that is all of it */
    Term whole;
    Term unwrapped; /* the controlling values that are shown to stay in range do */
} Control;

static void stand_at(Walker *walker, const Carried *carried, Term guard)
{
    walker->at = carried->phi;
    walker->guard = guard;
}

/* Maps each wrap of something that changes with the counter to what it wraps. */
static void find_wraps(Terms *terms, Substitution *opened, Term term, Term counter)
{
    if (term->weight > MOST_TEST_WEIGHT || !term_mentions(term, counter))
        return;
    if (term->kind == TERM_MOD && term_is_const(term->args[1]) && term->args[1]->value >= WIDE_BIT(24))
        substitution_add(terms, opened, term, term->args[0]);
    for (uint32_t i = 0; term->kind != TERM_APPLY && i < term->count; i++)
        find_wraps(terms, opened, term->args[i], counter);
}

/* A bound on a lone quotient, as one on its dividend. */
static Term without_quotient(Terms *terms, Term test)
{
    Term sum = test->kind == TERM_GE ? test->args[0] : terms->zero, part = term_monomial(sum, 0);
    if (term_size(sum) != 1 || part->kind != TERM_DIV || !term_is_const(part->args[1]) || term_coef(sum, 0) != -1)
        return test;
    return term_lt(terms, part->args[0], term_scale(terms, part->args[1], term_constant(sum) + 1));
}

/* What the test would be if nothing in it wrapped, or nullptr if nothing does. */
static Term hopeful_test(Terms *terms, Term test, Term counter)
{
    Substitution opened = {};
    find_wraps(terms, &opened, test, counter);
    return opened.started ? term_substitute(terms, &opened, test) : nullptr;
}

static Term with_plain_bounds(Terms *terms, Term formula)
{
    Term all = terms->truth;
    for (uint32_t i = 0; i < term_conjunct_count(formula); i++)
        all = term_and(terms, all, without_quotient(terms, term_conjunct(formula, i)));
    return all;
}

/* Probes an iteration, and gives its back edge's guard in `*onward`. A test that comes late in the loop may wrap for
 * all that its own iteration shows, so that is tried again by induction: if it held unwrapped in the last iteration,
 * it is the same in this one. */
static Term probe_test(Recurrence *recurrence, Term guard, Term counter, Term *onward)
{
    Walker *walker = recurrence->walker;
    Terms *terms = walker->terms;
    const Nest *nest = walker->nest;
    uint32_t stable = walker->births;
    *onward = probe(walker, recurrence->loop, guard, recurrence_slots(recurrence, counter)).guard;
    Term test = term_conjuncts_beyond(terms, *onward, guard);
    Term hoped = test->youngest <= stable && walker->with_size_limits ? hopeful_test(terms, test, counter) : nullptr;
    if (!hoped)
        return test;
    hoped = with_plain_bounds(terms, hoped);
    guard = term_and(terms, guard,
                     term_any(terms,
                              (Term[]){term_is_zero(terms, counter),
                                       term_replace(terms, hoped, counter, term_plus(terms, counter, -1))},
                              2));
    Limits before = summary_save_limits(walker->summary);
    walker->nest = nest;
    Term again = probe(walker, recurrence->loop, guard, recurrence_slots(recurrence, counter)).guard;
    if (with_plain_bounds(terms, term_conjuncts_beyond(terms, again, guard)) != hoped) {
        walker->summary->limits = before;
        return test;
    }
    *onward = term_and(terms, again, hoped);
    return hoped;
}

static Control find_control(Recurrence *recurrence, bool *unwrapped)
{
    Walker *walker = recurrence->walker;
    Terms *terms = walker->terms;
    walker->probing++;
    Control control = {.counter = enter_nest(walker, MOST_ITERATIONS),
                       .unwrapped = terms->truth,
                       .proceeds = terms->truth,
                       .is_whole = true};
    walker->probing--;
    uint32_t stable = walker->births;
    for (uint32_t i = 0; i < recurrence->values.count; i++) {
        Carried *carried = &recurrence->values.items[i];
        if (unwrapped[i])
            control.unwrapped = term_and(terms, control.unwrapped,
                                         term_in(terms, carried_at(recurrence, carried, control.counter),
                                                 range_of_bits(carried->bits, carried->is_unsigned)));
    }
    Term guard = term_and(terms, recurrence->entry.guard, control.unwrapped);
    Term onward, proceeds = probe_test(recurrence, guard, control.counter, &onward);
    for (uint32_t i = 0; i < term_conjunct_count(proceeds); i++) {
        Term part = term_conjunct(proceeds, i);
        control.is_whole &= part->youngest <= stable;
        if (part->youngest <= stable)
            control.proceeds = term_and(terms, control.proceeds, part);
    }
    control.whole = proceeds;
    bool is_inductive = true;
    for (uint32_t i = 0; i < recurrence->values.count && onward != terms->falsity; i++) {
        Carried *carried = &recurrence->values.items[i];
        stand_at(walker, carried, onward);
        if (unwrapped[i] && !walker_fits(walker, carried_at(recurrence, carried, term_plus(terms, control.counter, 1)),
                                         carried->bits, carried->is_unsigned))
            is_inductive = unwrapped[i] = false;
    }
    return is_inductive ? control : find_control(recurrence, unwrapped);
}

static Control control_of(Recurrence *recurrence)
{
    Walker *walker = recurrence->walker;
    bool unwrapped[recurrence->values.count + 1];
    for (uint32_t i = 0; i < recurrence->values.count; i++) {
        Carried *carried = &recurrence->values.items[i];
        unwrapped[i] = carried->form == FORM_AFFINE && carried->controls && carried->phi && !carried->is_formula &&
                       !(carried->start->traits & TRAIT_ADDRESS) && carried->step != walker->terms->zero;
        if (!unwrapped[i])
            continue;
        stand_at(walker, carried, recurrence->entry.guard);
        carried->start = walker_read(walker, carried->start, carried->bits, carried->is_unsigned);
        /* Any congruent step will do, and the induction then bounds it. */
        if (carried->step->range.lo < 0)
            carried->step = walker_read(walker, carried->step, carried->bits, false);
    }
    return find_control(recurrence, unwrapped);
}

/* The comparison's side as slope * counter + rest, if it is linear in the counter. Else the quotient is nullptr. */
static Division linear_in(Terms *terms, Term comparison, Term counter)
{
    if (comparison->kind != TERM_GE && comparison->kind != TERM_NE)
        return (Division){};
    Division line = term_divide(terms, comparison->args[0], counter);
    return term_mentions(line.quotient, counter) || term_mentions(line.rest, counter) ? (Division){} : line;
}

/* The largest counter for which the formula can hold. */
static Wide last_counter(Terms *terms, Term formula, Term counter)
{
    Wide most = MOST_ITERATIONS;
    for (uint32_t i = 0; i < term_conjunct_count(formula); i++) {
        Term part = term_conjunct(formula, i);
        Division line = linear_in(terms, part, counter);
        if (part->kind == TERM_GE && line.quotient && line.quotient->range.hi < 0)
            most = wide_min(most, wide_div(wide_max(line.rest->range.hi, 0), -line.quotient->range.hi));
    }
    return most;
}

/* What follows from `test` having held in every iteration before `counter`, which is not the first. */
static Term held_before(Terms *terms, Term test, Term probed, Term counter, bool *is_exact)
{
    Division line = linear_in(terms, test, probed);
    if (test->kind == TERM_NE && line.quotient && term_is_const(line.quotient) && line.quotient != terms->zero) {
        Wide slope = line.quotient->value;
        Term distance = term_scale(terms, line.rest, slope < 0 ? 1 : -1),
             stride = term_scale(terms, counter, wide_abs(slope));
        return term_any(terms,
                        (Term[]){term_le(terms, stride, distance), term_lt(terms, distance, terms->zero),
                                 term_ne(terms, term_mod_by(terms, distance, wide_abs(slope)), terms->zero)},
                        3);
    }
    *is_exact &= (test->kind == TERM_GE && line.quotient) || !term_mentions(test, probed);
    Term last = term_replace(terms, test, probed, term_plus(terms, counter, -1));
    if (test->kind == TERM_GE && line.quotient && line.quotient->range.hi <= 0)
        return last;
    return term_and(terms, last, term_replace(terms, test, probed, terms->zero));
}

/* True exactly if a thread that enters the loop starts iteration `counter`. */
static Term reaches(Walker *walker, Control *control, Term counter)
{
    Terms *terms = walker->terms;
    Term held = terms->truth;
    for (uint32_t i = 0; i < term_conjunct_count(control->proceeds); i++)
        held = term_and(
            terms, held,
            held_before(terms, term_conjunct(control->proceeds, i), control->counter, counter, &control->is_whole));
    if (!control->is_whole)
        held = term_and(terms, held,
                        term_eq(terms, walker_unknown_of(walker, (Range){0, 1}, &control->whole, 1), terms->one));
    return term_any(terms, (Term[]){term_is_zero(terms, counter), held}, 2);
}

/* The iteration in which the loop ends, where that has a closed form. Else nullptr. */
static Term closed_exit(Terms *terms, const Control *control)
{
    if (!control->is_whole || control->proceeds->kind != TERM_GE)
        return nullptr;
    Division line = linear_in(terms, control->proceeds, control->counter);
    if (!line.quotient || !term_is_const(line.quotient) || line.quotient->value >= 0)
        return nullptr;
    return term_max(terms, term_plus(terms, term_div_by(terms, line.rest, -line.quotient->value), 1), terms->zero);
}

/* The phase at the header: that of the entry, or the one in which the last iteration with a meeting ended. */
static Term header_phase(Walker *walker, Term entry, Term placeholder, Term back, uint32_t traits)
{
    Terms *terms = walker->terms;
    Term counter = walker->nest->counter, before = term_plus(terms, counter, -1);
    if (back == placeholder)
        return entry;
    Substitution last = {};
    substitution_add(terms, &last, counter, before);
    if (term_mentions(back, placeholder)) {
        Term earlier = walker_unknown(walker, (Range){-1, counter->range.hi}, back->traits & traits);
        Substitution then = {};
        substitution_add(terms, &then, counter, earlier);
        substitution_add(terms, &then, placeholder, term_const(terms, -1));
        Term met = term_and(terms, term_nonnegative(terms, earlier), term_lt(terms, earlier, before));
        substitution_add(terms, &last, placeholder, term_ite(terms, met, term_substitute(terms, &then, back), entry));
    }
    return term_ite(terms, term_is_zero(terms, counter), entry, term_substitute(terms, &last, back));
}

static void substitute_slots(Walker *walker, Substitution *substitution, Term *slots, uint32_t count)
{
    for (uint32_t slot = 0; slot < count; slot++)
        if (slots[slot])
            slots[slot] = term_substitute(walker->terms, substitution, slots[slot]);
}

/* Walks the iteration, and puts the phases at the header in place of their placeholders. */
static Edge iterate_with_phases(Recurrence *recurrence, Term guard, Term *slots)
{
    Walker *walker = recurrence->walker;
    uint32_t first_access = walker->summary->accesses.count, first_edge = walker->edges.count;
    if (!walker->slice.loops[recurrence->loop].meets || walker->probing)
        return walker_iterate(walker, recurrence->loop, guard, slots);
    Term placeholders[CLOCK_COUNT];
    for (int clock = 0; clock < CLOCK_COUNT; clock++)
        placeholders[clock] = slots[clock] =
            term_apply(walker->terms, walker_symbol(walker, (Symbol){.range = {0, 1}}), nullptr, 0);
    Edge back = walker_iterate(walker, recurrence->loop, guard, slots);
    Substitution phases = {};
    for (int clock = 0; clock < CLOCK_COUNT; clock++)
        substitution_add(walker->terms, &phases, placeholders[clock],
                         header_phase(walker, recurrence->entry.slots[clock], placeholders[clock],
                                      back.slots ? back.slots[clock] : placeholders[clock],
                                      TRAIT_THREAD | TRAIT_GROUP));
    for (uint32_t i = first_access; i < walker->summary->accesses.count; i++)
        substitute_slots(walker, &phases, walker->summary->accesses.items[i].state, CLOCK_COUNT);
    for (uint32_t i = first_edge; i < walker->edges.count; i++)
        if (!loop_contains(&walker->kernel->loops.items[recurrence->loop], walker->edges.items[i].target))
            substitute_slots(walker, &phases, walker->edges.items[i].slots, CLOCK_COUNT);
    return back;
}

/* Puts the iteration in which the loop ends in place of the counter, on the edges that leave it. */
static void close_exits(Recurrence *recurrence, const Control *control, uint32_t first_edge, Term counter,
                        Term proceeds)
{
    Walker *walker = recurrence->walker;
    Terms *terms = walker->terms;
    Term last = closed_exit(terms, control), leaves = terms->falsity;
    bool is_closed = last;
    if (!is_closed)
        last = walker_unknown_of(walker, counter->range, (Term[]){control->whole, proceeds}, 2);
    Substitution at_exit = {};
    substitution_add(terms, &at_exit, counter, last);
    for (uint32_t i = first_edge; i < walker->edges.count; i++) {
        Edge *edge = &walker->edges.items[i];
        if (loop_contains(&walker->kernel->loops.items[recurrence->loop], edge->target))
            continue;
        edge->guard = term_substitute(terms, &at_exit, edge->guard);
        substitute_slots(walker, &at_exit, edge->slots, walker_slot_count(walker, edge->target));
        leaves = term_or(terms, leaves, edge->guard);
    }
    Term entered = recurrence->entry.guard;
    if (!is_closed)
        walker_define(walker, last, entered,
                      term_and(terms, term_conjuncts_beyond(terms, leaves, entered),
                               term_replace(terms, control->unwrapped, control->counter, last)));
    VEC_EACH (carried, recurrence->values)
        if (carried->form == FORM_DRIFTING) {
            walker->nest = &(Nest){walker->nest, last, walker->nest ? walker->nest->depth + 1 : 1};
            carried_at(recurrence, carried, last);
            walker->nest = walker->nest->outer;
        }
}

static void summarise_loop(Recurrence *recurrence)
{
    Walker *walker = recurrence->walker;
    Terms *terms = walker->terms;
    Control control = control_of(recurrence);
    Term counter = enter_nest(walker, wide_min(last_counter(terms, control.proceeds, control.counter) + 1,
                                               last_counter(terms, control.unwrapped, control.counter)));
    Term guard = term_and(terms, recurrence->entry.guard, reaches(walker, &control, counter));
    walker_define(walker, counter, guard, term_replace(terms, control.unwrapped, control.counter, counter));
    walker->guard = recurrence->entry.guard;
    forget_changes(walker, recurrence->loop);
    uint32_t first_edge = walker->edges.count;
    Term *slots = recurrence_slots(recurrence, counter);
    slots[LOCK_RELEASED] = terms->zero;
    Edge back = iterate_with_phases(recurrence, guard, slots);
    walker_keep_lock(walker, recurrence->entry.slots, back);
    walker->nest = walker->nest->outer;
    close_exits(recurrence, &control, first_edge, counter, term_conjuncts_beyond(terms, back.guard, guard));
    walker->guard = recurrence->entry.guard;
    forget_changes(walker, recurrence->loop);
}

static void skip_loop(Walker *walker, LoopId loop, Edge entry)
{
    BlockId target = walker->slice.loops[loop].only_exit;
    Term *slots = ARENA_ARRAY(walker->arena, Term, walker_slot_count(walker, target));
    for (int state = 0; state < STATE_COUNT; state++)
        slots[state] = entry.slots[state];
    walker->guard = entry.guard;
    forget_changes(walker, loop);
    walker_push_edge(walker, target, entry.guard, slots);
}

void walker_loop(Walker *walker, LoopId loop, Edge entry)
{
    if (walker->probing && walker->slice.loops[loop].only_exit) {
        skip_loop(walker, loop, entry);
        return;
    }
    Recurrence recurrence;
    find_recurrence(&recurrence, walker, loop, entry);
    const Problem *problem = walker->summary->problem;
    if (problem->only_find_bugs && problem->loop_unwind) {
        unroll(walker, loop, entry, problem->loop_unwind + 1);
        return;
    }
    uint32_t trips = trips_to_unroll(&recurrence);
    if (trips) {
        entry = unroll(walker, loop, entry, trips);
        if (entry.guard == walker->terms->falsity)
            return;
        find_recurrence(&recurrence, walker, loop, entry);
    }
    summarise_loop(&recurrence);
}
