#include "prove/carried.h"

enum { WIDEST_ROW = 256 };
enum { MOST_CYCLING = 200 }; /* carried values; the search for cycles is cubic in them */

static Term as_integer(Terms *terms, const Carried *carried, Term value)
{
    return carried->is_formula ? term_ite(terms, value, terms->one, terms->zero)
                               : term_sub(terms, value, carried->base);
}

static Term as_slot(Terms *terms, const Carried *carried, Term value)
{
    return carried->is_formula ? term_eq(terms, term_mod_by(terms, value, 2), terms->one)
                               : term_add(terms, carried->base, value);
}

static Range range_of(const Carried *carried)
{
    return range_of_bits(carried->bits, carried->is_unsigned);
}

static Term *copy_slots(const Recurrence *recurrence)
{
    uint32_t count = walker_slot_count(recurrence->walker, recurrence->entry.target);
    return (Term *)arena_copy(recurrence->walker->arena, (const void *)recurrence->entry.slots, count * sizeof(Term));
}

static Carried carried_for(const Recurrence *recurrence, uint32_t slot)
{
    Walker *walker = recurrence->walker;
    Term start = recurrence->entry.slots[slot];
    Carried carried = {.slot = slot, .bits = 64, .base = walker->terms->zero, .is_formula = term_is_formula(start)};
    if (slot >= STATE_COUNT) {
        carried.phi = walker->kernel->blocks.items[recurrence->entry.target].first + slot - STATE_COUNT;
        Type type = walker->kernel->insts.items[carried.phi].type;
        ObjectSet targets = walker->slice.targets[carried.phi];
        carried.bits = type_bits(type);
        carried.is_unsigned = type != TYPE_PTR && walker_range(walker, carried.phi).lo == 0;
        if (type == TYPE_PTR && walker_base(start) && !(targets & (targets - 1)) && walker->kernel->objects.count <= 62)
            carried.base = walker_base(start);
    }
    carried.start = as_integer(walker->terms, &carried, start);
    Symbol symbol = {.range = range_of(&carried), .traits = TRAIT_LOOP | TRAIT_PLACEHOLDER | TRAIT_UNKNOWN};
    carried.placeholder = term_apply(walker->terms, walker_symbol(walker, symbol), nullptr, 0);
    return carried;
}

Term *recurrence_start(Recurrence *recurrence, Walker *walker, LoopId loop, Edge entry)
{
    *recurrence = (Recurrence){.walker = walker, .loop = loop, .entry = entry, .outside = walker->births};
    Term *slots = copy_slots(recurrence);
    uint32_t first = walker->slice.loops[loop].copies_async ? CLOCK_COUNT : STATE_COUNT;
    for (uint32_t slot = first, count = walker_slot_count(walker, entry.target); slot < count; slot++) {
        if (!slots[slot] || (slot >= LOCK_HELD && slot < STATE_COUNT))
            continue;
        Carried carried = carried_for(recurrence, slot);
        slots[slot] = as_slot(walker->terms, &carried, carried.placeholder);
        VEC_PUSH(walker->arena, recurrence->values, carried);
    }
    recurrence->named = walker->births;
    return slots;
}

/* What an iteration adds, taken into the sides of a choice so that the old value cancels there. */
static Term increase(Terms *terms, const Carried *carried, Term next, unsigned depth)
{
    Term gap = term_congruent(terms, term_sub(terms, next, carried->placeholder), WIDE_BIT(carried->bits));
    for (uint32_t i = 0; depth < 8 && i < term_size(gap); i++) {
        Term choice = term_monomial(gap, i);
        if (choice->kind != TERM_ITE || term_coef(gap, i) != 1 ||
            !term_mentions(choice->args[1], carried->placeholder) ||
            !term_mentions(choice->args[2], carried->placeholder))
            continue;
        Term rest = term_add(terms, term_sub(terms, gap, choice), carried->placeholder);
        return term_ite(terms, choice->args[0],
                        increase(terms, carried, term_add(terms, rest, choice->args[1]), depth + 1),
                        increase(terms, carried, term_add(terms, rest, choice->args[2]), depth + 1));
    }
    return gap;
}

static Wide common_unit(Term term)
{
    Wide unit = term_constant(term);
    for (uint32_t i = 0; i < term_size(term); i++) {
        Term part = term_monomial(term, i);
        Wide inner = part->kind == TERM_ITE ? wide_gcd(common_unit(part->args[1]), common_unit(part->args[2])) : 1;
        unit = wide_gcd(unit, wide_is_huge(wide_mul(inner, term_coef(term, i))) ? 1 : inner * term_coef(term, i));
    }
    return wide_abs(unit);
}

/* Sees through C's remainder, which is the plain one for a value that starts and stays at 0 or above. */
static void find_ring(const Recurrence *recurrence, Carried *carried, Term next)
{
    Terms *terms = recurrence->walker->terms;
    if (next->kind == TERM_ITE && carried->start->range.lo >= 0 && next->range.hi < WIDE_BIT(30)) {
        Range range = {0, wide_max(next->range.hi, wide_min(carried->start->range.hi, WIDE_BIT(30)))};
        Symbol symbol = *carried->placeholder->symbol;
        symbol.range = range;
        Term plain = term_variable(terms, symbol), simpler = term_replace(terms, next, carried->placeholder, plain);
        if (!range_within(carried->start->range, range) || !range_within(simpler->range, range))
            return;
        next = term_replace(terms, simpler, plain, carried->placeholder);
    }
    Term step = next->kind == TERM_MOD && term_is_const(next->args[1])
                    ? term_sub(terms, next->args[0], carried->placeholder)
                    : nullptr;
    if (step && step->youngest <= recurrence->outside && next->args[1]->value <= range_of(carried).hi) {
        carried->form = FORM_RING;
        carried->step = step;
        carried->unit = next->args[1]->value;
    }
}

static void find_own_form(const Recurrence *recurrence, Carried *carried)
{
    Terms *terms = recurrence->walker->terms;
    Term old = carried->placeholder, next = term_congruent(terms, carried->next, WIDE_BIT(carried->bits));
    carried->step = increase(terms, carried, carried->next, 0);
    if (term_is_const(carried->start) && range_within(carried->start->range, old->range) &&
        term_replace(terms, next, old, carried->start) == carried->start)
        carried->step = terms->zero;
    if (carried->step->youngest <= recurrence->outside) {
        carried->form = FORM_AFFINE;
    } else if (term_size(next) == 1 && !next->value && term_monomial(next, 0) == old &&
               wide_is_power_of_two(term_coef(next, 0))) {
        carried->form = FORM_DOUBLING;
        carried->shift = wide_bits(term_coef(next, 0)) - 1;
    } else if (next->kind == TERM_DIV && next->args[0] == old && term_is_const(next->args[1]) &&
               wide_is_power_of_two(next->args[1]->value)) {
        carried->form = FORM_HALVING;
        carried->shift = wide_bits(next->args[1]->value) - 1;
    } else {
        find_ring(recurrence, carried, next);
    }
}

/* Whether the two are a row and a column that move on by a fixed number of cells, as each column in turn shows. */
static void find_carry(const Recurrence *recurrence, Carried *row, const Carried *column)
{
    Terms *terms = recurrence->walker->terms;
    if (column->form != FORM_RING || column->unit > WIDEST_ROW ||
        !range_within(column->start->range, (Range){0, column->unit - 1}) ||
        !term_mentions(row->step, column->placeholder))
        return;
    Term cells = nullptr;
    for (Wide at = 0; at < column->unit; at++) {
        Term next = term_replace(terms, column->next, column->placeholder, term_const(terms, at));
        Term rows = term_replace(terms, row->step, column->placeholder, term_const(terms, at));
        Term moved = term_add_scaled(terms, term_plus(terms, next, -at), column->unit, rows);
        if (!range_within(next->range, (Range){0, column->unit - 1}) || !term_is_const(moved) ||
            (cells && moved != cells))
            return;
        cells = moved;
    }
    row->form = FORM_CARRY;
    row->step = cells;
    row->unit = column->unit;
    row->ring_start = column->start;
}

/* Marks the values that the marked ones depend on. */
static void mark_sources(const Recurrence *recurrence, bool *marked)
{
    const Carried *values = recurrence->values.items;
    uint32_t count = recurrence->values.count, queue[count + 1], queued = 0;
    for (uint32_t i = 0; i < count; i++)
        if (marked[i])
            queue[queued++] = i;
    while (queued) {
        Term next = values[queue[--queued]].next;
        for (uint32_t i = 0; i < count; i++) {
            if (!marked[i] && term_mentions(next, values[i].placeholder)) {
                marked[i] = true;
                queue[queued++] = i;
            }
        }
    }
}

static bool is_simple(const Recurrence *recurrence, Term next)
{
    return next->youngest <= recurrence->named && !(next->traits & (TRAIT_NONLINEAR | TRAIT_BITWISE));
}

/* Follows the value, and those it depends on, until they are all back at their start. */
static void find_cycle(const Recurrence *recurrence, uint32_t index)
{
    Terms *terms = recurrence->walker->terms;
    Carried *values = recurrence->values.items;
    uint32_t count = recurrence->values.count;
    bool involved[count];
    Term now[count], starts[count];
    for (uint32_t i = 0; i < count; i++)
        involved[i] = i == index;
    mark_sources(recurrence, involved);
    for (uint32_t i = 0; i < count; i++) {
        if (involved[i] && (!is_simple(recurrence, values[i].next) || term_content(values[i].next) > 64))
            return;
        /* A whole pointer is taken to fit its 64 bits, so that swapped buffers stay what they are. */
        starts[i] = now[i] = !involved[i] || (values[i].start->traits & TRAIT_ADDRESS)
                                 ? values[i].start
                                 : term_wrap(terms, values[i].start, range_of(&values[i]));
    }
    for (unsigned period = 1; period <= MOST_PERIOD; period++) {
        Substitution step = {};
        bool is_back = true;
        values[index].cycle[period - 1] = now[index];
        for (uint32_t i = 0; i < count; i++)
            if (involved[i])
                substitution_add(terms, &step, values[i].placeholder, now[i]);
        for (uint32_t i = 0; i < count; i++) {
            if (!involved[i])
                continue;
            now[i] = term_substitute(terms, &step, values[i].next);
            if (!(now[i]->traits & TRAIT_ADDRESS))
                now[i] = term_wrap(terms, now[i], range_of(&values[i]));
            else if (values[i].next->kind != TERM_APPLY)
                return;
            is_back &= now[i] == starts[i];
        }
        if (is_back) {
            values[index].form = FORM_PERIODIC;
            values[index].period = period;
            return;
        }
    }
}

static bool depends_on_closed_forms(const Recurrence *recurrence, Term term)
{
    if (term->youngest > recurrence->named)
        return false;
    VEC_EACH (other, recurrence->values)
        if (!other->form && term_mentions(term, other->placeholder))
            return false;
    return true;
}

/* OpenCL's events need the exact count of completed copies. */
static void find_dependent_form(const Recurrence *recurrence, Carried *carried)
{
    Terms *terms = recurrence->walker->terms;
    bool grows = (carried->slot == BATCHES_COMPLETE || carried->slot == BATCHES_PUBLISHED) &&
                 recurrence->walker->kernel->language == LANGUAGE_CUDA;
    if (depends_on_closed_forms(recurrence, carried->next))
        carried->form = FORM_TRAILING;
    else if (grows && depends_on_closed_forms(recurrence,
                                              term_replace(terms, carried->next, carried->placeholder, carried->start)))
        carried->form = FORM_GROWING;
}

/* A pipeline starts up `if (k == 0)`, and fetches ahead `if (k + 1 < n)`. The one fails after the first iteration of a
 * counter that cannot wrap, and the other holds in every iteration that a whole one follows. */
static void find_steady_form(const Recurrence *recurrence, Carried *carried)
{
    Terms *terms = recurrence->walker->terms;
    Substitution onward = {}, known = {};
    if (recurrence->proceeds->youngest > recurrence->named || !depends_on_closed_forms(recurrence, carried->step))
        return;
    VEC_EACH (other, recurrence->values)
        if (other->controls)
            substitution_add(terms, &onward, other->placeholder, term_wrap(terms, other->next, range_of(other)));
    Term goes_on = term_and(terms, recurrence->proceeds, term_substitute(terms, &onward, recurrence->proceeds));
    for (uint32_t i = 0; i < term_conjunct_count(goes_on); i++) {
        substitution_add(terms, &known, term_conjunct(goes_on, i), terms->truth);
        substitution_add(terms, &known, term_not(terms, term_conjunct(goes_on, i)), terms->falsity);
    }
    VEC_EACH (other, recurrence->values) {
        Term at_start = term_eq(terms, other->placeholder, other->start),
             at_end = term_const(terms, range_of(other).hi);
        if (other->form == FORM_AFFINE && other->step == terms->one && term_is_const(other->start) && at_start->count &&
            term_replace(terms, recurrence->proceeds, other->placeholder, at_end) == terms->falsity) {
            substitution_add(terms, &known, at_start, terms->falsity);
            substitution_add(terms, &known, term_not(terms, at_start), terms->truth);
        }
    }
    carried->steady_step = term_substitute(terms, &known, carried->step);
    if (carried->steady_step->youngest <= recurrence->outside)
        carried->form = FORM_STEADY;
}

/* A value may differ between threads if its start does, or anything that its next value depends on. */
static void spread_traits(Recurrence *recurrence)
{
    VEC_EACH (carried, recurrence->values)
        carried->traits = (carried->start->traits | carried->next->traits) & (TRAIT_THREAD | TRAIT_GROUP);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (carried, recurrence->values) {
            VEC_EACH (source, recurrence->values) {
                if (!(carried->traits & TRAIT_THREAD) && (source->traits & ~carried->traits) &&
                    term_mentions(carried->next, source->placeholder)) {
                    carried->traits |= source->traits;
                    changed = true;
                }
            }
        }
    }
}

/* Marks the value and all that it depends on. */
static bool *sources_of(const Recurrence *recurrence, const Carried *carried)
{
    bool *involved = ARENA_ARRAY(recurrence->walker->arena, bool, recurrence->values.count);
    involved[carried - recurrence->values.items] = true;
    mark_sources(recurrence, involved);
    return involved;
}

/* Whether those differ between threads is not known yet, so an unknown value must keep them in sight. */
static Term enclosing_sources(const Recurrence *recurrence, const Carried *carried)
{
    const Carried *values = recurrence->values.items;
    const bool *involved = sources_of(recurrence, carried);
    TermList sources = {};
    for (uint32_t i = 0; i < recurrence->values.count; i++) {
        if (involved[i]) {
            VEC_PUSH(recurrence->walker->arena, sources, values[i].start);
            VEC_PUSH(recurrence->walker->arena, sources, values[i].next);
        }
    }
    return walker_placeholders(recurrence->walker, sources.items, sources.count, recurrence->outside);
}

/* Threads that start alike and take the same steps compute the same, which makes their race benign. */
static Term find_seed(const Recurrence *recurrence, const Carried *carried)
{
    const bool *involved = sources_of(recurrence, carried);
    Term seed = nullptr;
    for (uint32_t i = 0; i < recurrence->values.count; i++) {
        const Carried *source = &recurrence->values.items[i];
        bool differs = source->start->traits & (TRAIT_THREAD | TRAIT_GROUP);
        if (!involved[i])
            continue;
        if (source->next->youngest > recurrence->named || (source->next->traits & (TRAIT_THREAD | TRAIT_GROUP)) ||
            (differs && (seed || !source->phi)))
            return nullptr;
        if (differs)
            seed = term_wrap(recurrence->walker->terms, source->start, range_of(source));
    }
    return seed;
}

static void name_unknown(Recurrence *recurrence, Carried *carried)
{
    Symbol symbol = {.range = range_of(carried), .traits = TRAIT_UNKNOWN};
    Range pace = carried->step->range;
    bool is_integer = !carried->phi ||
                      (carried->bits > 1 && !type_is_float(recurrence->walker->kernel->insts.items[carried->phi].type));
    carried->unit = common_unit(carried->step);
    bool is_slow = range_within(pace, (Range){-WIDE_BIT(24), WIDE_BIT(24)}) && carried->bits > 24;
    if (is_integer && carried->unit && (is_slow || carried->unit > 1)) {
        carried->form = FORM_DRIFTING;
        if (is_slow) {
            carried->pace = (Range){wide_div_up(pace.lo, carried->unit), wide_div(pace.hi, carried->unit)};
            symbol.range = range_mul(carried->pace, (Range){0, MOST_ITERATIONS});
        } else {
            carried->pace = (Range){1, 0};
        }
    }
    if (recurrence->walker->probing && !(carried->traits & TRAIT_THREAD))
        carried->enclosing = enclosing_sources(recurrence, carried);
    if (!recurrence->walker->probing && recurrence->walker->summary->has_data && !carried->form)
        carried->seed = find_seed(recurrence, carried);
    carried->unknown = walker_symbol(recurrence->walker, symbol);
}

void recurrence_solve(Recurrence *recurrence, Edge back, Term proceeds)
{
    Terms *terms = recurrence->walker->terms;
    uint32_t count = recurrence->values.count;
    bool controls[count + 1];
    recurrence->proceeds = proceeds;
    for (uint32_t i = 0; i < count; i++) {
        Carried *carried = &recurrence->values.items[i];
        carried->next = back.slots ? as_integer(terms, carried, back.slots[carried->slot]) : carried->placeholder;
        controls[i] = term_mentions(proceeds, carried->placeholder);
        find_own_form(recurrence, carried);
    }
    VEC_EACH (row, recurrence->values)
        VEC_EACH (column, recurrence->values)
            if (!row->form && row->phi)
                find_carry(recurrence, row, column);
    mark_sources(recurrence, controls);

    for (uint32_t i = 0; i < count; i++) {
        recurrence->values.items[i].controls = controls[i];
        if (!recurrence->values.items[i].form && count <= MOST_CYCLING &&
            is_simple(recurrence, recurrence->values.items[i].next))
            find_cycle(recurrence, i);
    }
    spread_traits(recurrence);
    VEC_EACH (carried, recurrence->values) {
        if (!carried->form && carried->slot == BATCHES_CLOSED)
            find_steady_form(recurrence, carried);
        if (!carried->form && carried->slot == BATCHES_CLOSED)
            name_unknown(recurrence, carried);
    }
    for (int round = 0; round < 3; round++)
        VEC_EACH (carried, recurrence->values)
            if (!carried->form)
                find_dependent_form(recurrence, carried);
    VEC_EACH (carried, recurrence->values)
        if (!carried->form)
            name_unknown(recurrence, carried);
}

/* A term over the placeholders, as it is in iteration `counter`. That of `own`, if given, becomes `value`. */
static Term in_iteration(Recurrence *recurrence, Term term, Term counter, const Carried *own, Term value)
{
    Terms *terms = recurrence->walker->terms;
    Substitution then = {};
    VEC_EACH (other, recurrence->values) {
        if (!term_mentions(term, other->placeholder))
            continue;
        Term known = other == own ? value : carried_at(recurrence, other, counter);
        substitution_add(terms, &then, other->placeholder,
                         other->phi ? term_wrap(terms, known, range_of(other)) : known);
    }
    return term_substitute(terms, &then, term);
}

/* For the forms that are built from the first iteration and the one before `counter`, which is at least 1. */
static Term after_first(Recurrence *recurrence, const Carried *carried, Term counter)
{
    Terms *terms = recurrence->walker->terms;
    Term previous = term_plus(terms, counter, -1), is_second = term_le(terms, previous, terms->zero);
    if (carried->form == FORM_TRAILING)
        return in_iteration(recurrence, carried->next, previous, nullptr, nullptr);
    Term second = in_iteration(recurrence, carried->next, terms->zero, carried, carried->start);
    if (carried->form == FORM_GROWING)
        return term_ite(terms, is_second, second, in_iteration(recurrence, carried->next, previous, carried, second));
    Term before = term_add(terms, second, term_mul(terms, term_plus(terms, previous, -1), carried->steady_step));
    return term_ite(terms, is_second, second,
                    term_add(terms, before, in_iteration(recurrence, carried->step, previous, nullptr, nullptr)));
}

static Term unknown_at(Recurrence *recurrence, const Carried *carried, Term counter)
{
    Walker *walker = recurrence->walker;
    Terms *terms = walker->terms;
    Nest nest = {walker->nest->outer, counter, walker->nest->depth};
    Term value = carried->seed ? walker_apply(walker, carried->unknown, carried->seed, &nest, 0)
                               : walker_apply(walker, carried->unknown, carried->enclosing, &nest, carried->traits);
    if (carried->form == FORM_UNKNOWN) {
        bool is_plain = range_within(carried->start->range, value->range) && !(carried->start->traits & TRAIT_ADDRESS);
        walker_define(walker, value, recurrence->entry.guard,
                      is_plain
                          ? term_implies(terms, term_is_zero(terms, counter), term_eq(terms, value, carried->start))
                          : terms->truth);
        return value;
    }
    if (carried->pace.lo <= carried->pace.hi)
        walker_define(walker, value, term_nonnegative(terms, counter),
                      term_and(terms, term_le(terms, term_scale(terms, counter, carried->pace.lo), value),
                               term_le(terms, value, term_scale(terms, counter, carried->pace.hi))));
    return term_add_scaled(terms, carried->start, carried->unit, value);
}

Term carried_at(Recurrence *recurrence, Carried *carried, Term counter)
{
    Terms *terms = recurrence->walker->terms;
    Term shift = term_scale(terms, counter, carried->shift), value = carried->start;
    Term is_short = term_lt(terms, shift, term_const(terms, 64));
    switch (carried->form) {
    case FORM_AFFINE: return term_add(terms, value, term_mul(terms, counter, carried->step));
    case FORM_RING: {
        Term first = term_wrap(terms, value, range_of(carried));
        value = term_mod_by(terms, term_add(terms, first, term_mul(terms, counter, carried->step)), carried->unit);
        return range_within(first->range, (Range){0, carried->unit - 1})
                   ? value
                   : term_ite(terms, term_is_zero(terms, counter), first, value);
    }
    case FORM_CARRY:
        return term_add(terms, value,
                        term_div_by(terms,
                                    term_add(terms, carried->ring_start, term_mul(terms, counter, carried->step)),
                                    carried->unit));
    case FORM_DOUBLING: return term_ite(terms, is_short, term_mul(terms, value, term_pow2(terms, shift)), terms->zero);
    case FORM_HALVING:
        value = term_wrap(terms, value, range_of(carried));
        return term_ite(terms, is_short, term_div(terms, value, term_pow2(terms, shift)),
                        term_div_by(terms, value, WIDE_BIT(64)));
    case FORM_PERIODIC:
        value = carried->cycle[0];
        for (unsigned i = 1; i < carried->period; i++)
            value = term_ite(terms, term_eq(terms, term_mod_by(terms, counter, carried->period), term_const(terms, i)),
                             carried->cycle[i], value);
        return value;
    case FORM_TRAILING:
    case FORM_STEADY:
    case FORM_GROWING: {
        Term is_first = term_le(terms, counter, terms->zero);
        return is_first == terms->truth ? value
                                        : term_ite(terms, is_first, value, after_first(recurrence, carried, counter));
    }
    default: return unknown_at(recurrence, carried, counter);
    }
}

Term *recurrence_slots(Recurrence *recurrence, Term counter)
{
    Term *slots = copy_slots(recurrence);
    VEC_EACH (carried, recurrence->values)
        slots[carried->slot] = as_slot(recurrence->walker->terms, carried, carried_at(recurrence, carried, counter));
    return slots;
}

/* Only the range of a value without a linear form is followed, so that terms do not grow. */
static Term roughly(Terms *terms, const Carried *carried, Term value)
{
    if (carried->form == FORM_AFFINE || term_is_const(value))
        return term_is_const(value) ? term_wrap(terms, value, range_of(carried)) : value;
    Range range = range_within(value->range, range_of(carried)) ? value->range : range_of(carried);
    return term_variable(terms, (Symbol){.name = "some", .range = range});
}

uint32_t recurrence_trips(const Recurrence *recurrence, uint32_t most)
{
    Terms *terms = recurrence->walker->terms;
    const Carried *values = recurrence->values.items;
    uint32_t count = recurrence->values.count, trips = 1;
    bool overflowed = terms->overflowed, ends = false;
    Term now[count + 1];
    for (uint32_t i = 0; i < count; i++)
        now[i] = values[i].controls ? roughly(terms, &values[i], values[i].start) : nullptr;
    for (; trips <= most && !ends; trips++) {
        Substitution step = {};
        for (uint32_t i = 0; i < count; i++)
            if (now[i])
                substitution_add(terms, &step, values[i].placeholder, now[i]);
        ends = term_substitute(terms, &step, recurrence->proceeds) == terms->falsity;
        for (uint32_t i = 0; i < count; i++) {
            /* A size limit ends a loop whose counter has doubled this far. */
            ends |= now[i] && values[i].form == FORM_DOUBLING && now[i]->range.lo >= WIDE_BIT(30);
            if (now[i])
                now[i] = roughly(terms, &values[i], term_substitute(terms, &step, values[i].next));
        }
    }
    terms->overflowed = overflowed;
    return ends ? trips - 1 : 0;
}
