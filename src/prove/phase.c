#include "prove/phase.h"

static Range span_of(Arena *arena, TermMap *known, Term phase)
{
    if (phase->kind == TERM_APPLY)
        return (Range){phase->symbol->index + 1, phase->symbol->index + 1};
    if (phase->kind != TERM_ITE)
        return phase->value ? (Range){WIDE_LIMIT, -WIDE_LIMIT} : (Range){0, 0};
    const Range *cached = term_map_get(known, phase);
    Range span =
        cached ? *cached : range_union(span_of(arena, known, phase->args[1]), span_of(arena, known, phase->args[2]));
    if (!cached)
        term_map_put(arena, known, phase, arena_copy(arena, &span, sizeof span));
    return span;
}

Range phase_span(Term phase)
{
    Arena arena = {};
    TermMap known = {};
    Range span = span_of(&arena, &known, phase);
    arena_free(&arena);
    return span;
}

/* Maps the leaves of a phase to formulas. */
typedef struct Fold {
    Obligations *obligations;
    Term (*of_leaf)(struct Fold *fold, Term leaf);
    Term other;
    TermMap done;
} Fold;

static Term fold_phase(Fold *fold, Term phase)
{
    Terms *terms = fold->obligations->terms;
    Term result = term_map_get(&fold->done, phase);
    if (result)
        return result;
    if (phase->kind == TERM_ITE)
        result = term_ite(terms, phase->args[0], fold_phase(fold, phase->args[1]), fold_phase(fold, phase->args[2]));
    else
        result = term_is_const(phase) && phase->value ? terms->falsity : fold->of_leaf(fold, phase);
    term_map_put(terms->arena, &fold->done, phase, result);
    return result;
}

static Term leaves_are_equal(Fold *fold, Term leaf)
{
    Terms *terms = fold->obligations->terms;
    Term equal = term_bool(terms, leaf->symbol == fold->other->symbol);
    for (uint32_t i = 0; i < leaf->count && equal != terms->falsity; i++)
        equal = term_and(terms, equal, term_eq(terms, leaf->args[i], fold->other->args[i]));
    return equal;
}

static Term leaf_equals_phase(Fold *fold, Term leaf)
{
    return fold_phase(&(Fold){.obligations = fold->obligations, .of_leaf = leaves_are_equal, .other = leaf},
                      fold->other);
}

/* The first thread did not come to this meeting. */
static Term leaf_is_missed(Fold *fold, Term leaf)
{
    Terms *terms = fold->obligations->terms;
    if (!leaf->symbol || !fold->obligations->is_partial[leaf->symbol->index])
        return terms->falsity;
    const Event *event = &fold->obligations->summary->meetings.items[leaf->symbol->index].event;
    Substitution iteration = {};
    uint32_t i = 0;
    for (const Nest *nest = event->nest; nest; nest = nest->outer)
        substitution_add(terms, &iteration, nest->counter, leaf->args[i++]);
    return term_not(terms, term_substitute(terms, &iteration, event->guard));
}

bool clock_has_partial_meetings(const Obligations *obligations, State clock)
{
    for (uint32_t i = 0; i < obligations->summary->meetings.count; i++)
        if (obligations->is_partial[i] && (obligations->summary->meetings.items[i].clocks & (1U << clock)))
            return true;
    return false;
}

static bool encloses(const Nest *outer, const Nest *inner)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

/* Holds of a thread that comes to no meeting of this clock after the access. */
static Term meets_no_more(Obligations *obligations, State clock, const Access *access)
{
    Terms *terms = obligations->terms;
    TermList absences = {};
    Arena scratch = {};
    VEC_EACH (meeting, obligations->summary->meetings) {
        const Nest *nest = meeting->event.nest;
        bool is_later = meeting->event.order > access->event.order;
        if (!(meeting->clocks & (1U << clock)))
            continue;
        Substitution first = {};
        for (; !encloses(nest, access->event.nest); nest = nest->outer)
            substitution_add(terms, &first, nest->counter, terms->zero);
        if (!is_later && nest)
            substitution_add(terms, &first, nest->counter, term_plus(terms, nest->counter, 1));
        Term fits = is_later || !nest ? terms->truth
                                      : term_lt(terms, nest->counter, term_const(terms, nest->counter->range.hi));
        if (is_later || nest)
            VEC_PUSH(&scratch, absences,
                     term_not(terms, term_and(terms, fits, term_substitute(terms, &first, meeting->event.guard))));
    }
    Term absent = term_all(terms, absences.items, absences.count);
    arena_free(&scratch);
    return absent;
}

/* The thread of `a` has left, and that of the twin's `b` has since come to a meeting without it. */
static Term left_before(Obligations *obligations, TwinKind kind, State clock, const Access *a, const Access *b)
{
    Term missed = fold_phase(&(Fold){.obligations = obligations, .of_leaf = leaf_is_missed},
                             twin_term(obligations, kind, b->state[clock]));
    return missed == obligations->terms->falsity
               ? missed
               : term_and(obligations->terms, missed, meets_no_more(obligations, clock, a));
}

/* Exchanges the first thread and the twin. */
static Term mirrored(Obligations *obligations, TwinKind kind, Term formula)
{
    Terms *terms = obligations->terms;
    const Summary *summary = obligations->summary;
    Substitution exchange = {};
    for (uint32_t i = 0; i < 6 + summary->counters.count; i++) {
        Term own = i >= 6 ? summary->counters.items[i - 6] : (i < 3 ? summary->local_id : summary->group_id)[i % 3];
        substitution_add(terms, &exchange, own, twin_term(obligations, kind, own));
        substitution_add(terms, &exchange, twin_term(obligations, kind, own), own);
    }
    return term_substitute(terms, &exchange, formula);
}

Term phase_unordered(Obligations *obligations, TwinKind kind, State clock, const Access *a, const Access *b)
{
    Fold fold = {.obligations = obligations,
                 .of_leaf = leaf_equals_phase,
                 .other = twin_term(obligations, kind, b->state[clock])};
    Term equal = fold_phase(&fold, a->state[clock]);
    if (equal == obligations->terms->truth || !clock_has_partial_meetings(obligations, clock))
        return equal;
    return term_any(obligations->terms,
                    (Term[]){equal, left_before(obligations, kind, clock, a, b),
                             mirrored(obligations, kind, left_before(obligations, kind, clock, b, a))},
                    3);
}

Term phase_is_pending(Obligations *obligations, const Access *copy, const Access *other)
{
    Terms *terms = obligations->terms;
    Term complete = twin_term(obligations, TWIN_OWN_COUNTERS, other->state[BATCHES_COMPLETE]);
    Term published = other->state[BATCHES_PUBLISHED], pending = term_le(terms, complete, copy->batch);
    if (!copy->collective) {
        /* The twin's count of batches stands for that of the copying thread only if all threads have one count,
         * and that thread came to the barrier. */
        bool is_shared = !(published->traits & TRAIT_THREAD);
        Term missed = fold_phase(&(Fold){.obligations = obligations, .of_leaf = leaf_is_missed},
                                 twin_term(obligations, TWIN_OWN_COUNTERS, other->state[CLOCK_GROUP]));
        Term unpublished = is_shared ? term_le(terms, twin_term(obligations, TWIN_OWN_COUNTERS, published), copy->batch)
                                     : terms->truth;
        pending = term_ite(terms, twin_is_other_thread(obligations, TWIN_OWN_COUNTERS),
                           term_or(terms, unpublished, missed), pending);
    } else if (other->state[BATCHES_COMPLETE]->traits & TRAIT_THREAD) {
        pending = terms->truth;
    }
    return term_and(terms, twin_comes_later(obligations, TWIN_OWN_COUNTERS, &copy->event, &other->event), pending);
}
