/* Slots that an atomic counter hands out. Two additions get ranges that are apart, if only additions come between
 * them and the counter does not wrap, which is a size limit. */
#include "prove/phase.h"

enum { LONGEST_KNOWN_LOOP = 1 << 16 };

static const Nest *outermost(const Nest *nest)
{
    while (nest && nest->outer)
        nest = nest->outer;
    return nest;
}

static bool is_beside(const Event *other, const Event *a, const Event *b)
{
    const Nest *loop = outermost(other->nest);
    return (other->order < a->order) == (other->order < b->order) &&
           (!loop || (loop != outermost(a->nest) && loop != outermost(b->nest)));
}

/* When nothing else changes the counter between the two. A plain store in their phase would be a race. */
static Term only_grows(Obligations *obligations, TwinKind kind, const Access *a, const Access *b)
{
    Terms *terms = obligations->terms;
    const Summary *summary = obligations->summary;
    bool is_shared = summary->kernel->objects.items[a->object].space == SPACE_SHARED;
    State clock = CLOCK_GROUP + !is_shared;
    bool only_barriers = !summary->problem->semantics.lockstep && !clock_has_partial_meetings(obligations, clock);
    VEC_EACH (meeting, summary->meetings)
        only_barriers &= meeting->scope == SCOPE_GROUP || !meeting->clocks;
    Term grows = term_bool(terms, !(kind & TWIN_OWN_GROUP) || !is_shared);
    VEC_EACH (other, summary->accesses) {
        if (other->object != a->object || !other->writes ||
            (other->increment && !other->limit && other->bytes == a->bytes))
            continue;
        Range own = a->offset->range, others = other->offset->range;
        if (others.lo >= own.hi + a->bytes->value || own.lo >= others.hi + other->bytes->range.hi)
            continue;
        if (other->touch == TOUCH_ATOMIC || !only_barriers || (kind & TWIN_OWN_GROUP))
            return terms->falsity;
        if (!is_beside(&other->event, &a->event, &b->event))
            grows = term_and(terms, grows, phase_unordered(obligations, kind, clock, a, b));
    }
    return grows;
}

/* The addition that gave this ticket, if its counters and ids are still the ones in that addition's own terms. */
static const Access *source_of(const Summary *summary, Term ticket)
{
    if (ticket->symbol->role != ROLE_TICKET)
        return nullptr;
    const Access *source = &summary->accesses.items[ticket->symbol->index];
    uint32_t i = 0;
    for (const Nest *nest = source->event.nest; nest; nest = nest->outer)
        if (ticket->args[i++] != nest->counter)
            return nullptr;
    for (int place = 0; place < 6; place++) {
        Term id = (place % 2 ? summary->local_id : summary->group_id)[place / 2];
        if (!term_is_const(id) && ticket->args[i++] != id)
            return nullptr;
    }
    return source;
}

/* What the threads that are sure to exist may add to the counters in an object, in loops of known length. */
static Wide least_total(const Summary *summary, ObjectId object)
{
    Wide threads = inputs_threads(summary->terms, &summary->inputs)->range.lo, total = 0;
    for (int d = 0; d < 3 && summary->kernel->objects.items[object].space != SPACE_SHARED; d++)
        threads = wide_mul(threads, summary->inputs.num_groups[d]->range.lo);
    VEC_EACH (addition, summary->accesses) {
        Wide amount =
            addition->object == object && addition->increment ? wide_mul(addition->increment->range.lo, threads) : 0;
        for (const Nest *nest = addition->event.nest; nest && amount; nest = nest->outer)
            amount = wide_mul(amount, nest->counter->range.hi < LONGEST_KNOWN_LOOP ? nest->counter->range.hi : 1);
        total = wide_clamp(total + wide_max(amount, 0));
    }
    return total;
}

void check_counter_limits(Obligations *obligations)
{
    const Summary *summary = obligations->summary;
    Terms *terms = obligations->terms;
    VEC_EACH (limit, summary->limits) {
        Applications magnitudes = {};
        Substitution least = {};
        const Access *counted = nullptr;
        term_find_applications(terms->arena, &magnitudes, limit->magnitude);
        VEC_EACH (magnitude, magnitudes.found) {
            Term input = term_map_get(&summary->magnitudes, *magnitude);
            if (input->symbol->role != ROLE_TICKET)
                continue;
            counted = &summary->accesses.items[input->symbol->index];
            substitution_add(terms, &least, *magnitude,
                             term_const(terms, wide_min(least_total(summary, counted->object), WIDE_BIT(65))));
        }
        if (counted && term_substitute(terms, &least, limit->magnitude)->range.lo >= WIDE_BIT(limit->bits))
            obligations_check(
                obligations,
                (Doubt){.gap = "the kernel's own additions may make this counter wrap", .insts = {counted->event.inst}},
                terms->truth, terms->falsity);
    }
}

static Term pair_is_distinct(Obligations *obligations, TwinKind kind, Term x, Term y)
{
    Terms *terms = obligations->terms;
    Summary *summary = obligations->summary;
    const Access *a = source_of(summary, x), *b = source_of(summary, y);
    if (!a || !b || a->object != b->object || a->bytes != b->bytes || x->range.lo != y->range.lo)
        return terms->truth;
    Term grows = only_grows(obligations, kind, a, b), x_end = term_add(terms, x, a->increment),
         y_end = term_add(terms, y, b->increment);
    unsigned bits = wide_bits(x->range.hi);
    if (grows == terms->falsity || least_total(summary, a->object) >= WIDE_BIT(bits) ||
        !summary_limit(summary, a->event.guard, x_end, bits) || !summary_limit(summary, b->event.guard, y_end, bits))
        return terms->truth;
    Term same_counter = term_eq(terms, a->offset, twin_term(obligations, kind, b->offset));
    Term both =
        term_all(terms, (Term[]){grows, same_counter, a->event.guard, twin_term(obligations, kind, b->event.guard)}, 4);
    return term_implies(terms, both,
                        term_or(terms, term_le(terms, x_end, twin_term(obligations, kind, y)),
                                term_le(terms, twin_term(obligations, kind, y_end), x)));
}

static TermList tickets_in(const Summary *summary, Term offset)
{
    Arena scratch = {};
    Applications all = {};
    TermList tickets = {};
    term_find_applications(&scratch, &all, offset);
    VEC_EACH (application, all.found)
        if (source_of(summary, *application))
            VEC_PUSH(summary->terms->arena, tickets, *application);
    arena_free(&scratch);
    return tickets;
}

Term tickets_are_distinct(Obligations *obligations, TwinKind kind, const Access *a, const Access *b)
{
    Terms *terms = obligations->terms;
    Term all = terms->truth;
    if (!(a->offset->traits & b->offset->traits & TRAIT_UNKNOWN) || a->collective || b->collective)
        return all;
    TermList own = tickets_in(obligations->summary, a->offset), others = tickets_in(obligations->summary, b->offset);
    VEC_EACH (x, own)
        VEC_EACH (y, others)
            all = term_and(terms, all, pair_is_distinct(obligations, kind, *x, *y));
    return all;
}
