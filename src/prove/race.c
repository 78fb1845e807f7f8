/* Two threads, overlapping bytes, one of them writing, and nothing that orders them.
 *
 * Accesses whose offsets differ by constants form a family, and a run of a family has a hull: one access that
 * stands for them all. Hulls are tried first, and halved only where that fails, so that most pairs are never met. */
#include "prove/race.h"

#include <stdlib.h>

#include "prove/layout.h"
#include "prove/phase.h"
#include "prove/rows.h"

typedef struct {
    const Access *access;
    Term base; /* the offset less its constant */
    Range span;
} Member;

typedef struct Run {
    const Member *first;
    uint32_t count;
    Access hull;
    Range span, orders;
    Wide step, steps; /* the members lie at the hull's offset plus up to `steps` times `step` */
    bool has_phases;  /* those of `hull` hold for every member */
    struct Run *halves[2];
    bool is_family;
} Run;

Term bytes_overlap(Terms *terms, Term gap, Term first_bytes, Term second_bytes)
{
    Term overlaps =
        term_and(terms, term_lt(terms, gap, second_bytes), term_lt(terms, term_scale(terms, gap, -1), first_bytes));
    if (overlaps->kind != TERM_AND || !term_is_const(first_bytes) || !term_is_const(second_bytes))
        return overlaps;
    /* An equality is what the algebra splits into digits. */
    Wide unit = term_content(gap), constant = term_constant(gap);
    Range carry = {wide_div_up(1 - first_bytes->value - constant, unit),
                   wide_div(second_bytes->value - 1 - constant, unit)};
    if (carry.lo > carry.hi)
        return terms->falsity;
    if (carry.lo < carry.hi && !(gap->traits & TRAIT_NONLINEAR))
        return overlaps;
    Term slack = term_variable(terms, (Symbol){.name = "byte", .range = carry, .traits = TRAIT_LOOP});
    return term_eq(terms, term_shrink(terms, term_plus(terms, gap, -constant), unit), slack);
}

static bool are_atomic_together(const Pass *pass, const Access *a, const Access *b)
{
    Scope needed = pass->pairing == PAIRING_IN_GROUP ? SCOPE_GROUP : SCOPE_DEVICE;
    return a->touch == TOUCH_ATOMIC && b->touch == TOUCH_ATOMIC && a->scope >= needed && b->scope >= needed;
}

bool are_incoherent(const Pass *pass, const Access *a, const Access *b)
{
    Scope apart = pass->pairing == PAIRING_IN_GROUP ? SCOPE_GROUP : SCOPE_DEVICE;
    return (a->touch != TOUCH_ATOMIC && a->scope && a->scope <= apart) ||
           (b->touch != TOUCH_ATOMIC && b->scope && b->scope <= apart);
}

/* In lock-step, lanes of one warp are unordered only within one execution of one instruction. */
static Term escapes_lockstep(const Pass *pass, const Run *a, const Run *b)
{
    Terms *terms = pass->terms;
    const Summary *summary = pass->obligations->summary;
    Term warp = term_div_by(terms, summary_linear_id(summary), summary->problem->semantics.lockstep);
    Term together = term_bool(terms, a->orders.lo <= b->orders.hi && b->orders.lo <= a->orders.hi);
    for (const Nest *nest = a->count + b->count == 2 ? a->hull.event.nest : nullptr; nest; nest = nest->outer)
        together = term_and(terms, together,
                            term_eq(terms, nest->counter, twin_term(pass->obligations, pass->kind, nest->counter)));
    return term_or(terms, term_ne(terms, warp, twin_term(pass->obligations, pass->kind, warp)), together);
}

/* The two name each other in every mask that is not full, so that each such sync is one of them both. */
static Term are_partners(const Pass *pass)
{
    Terms *terms = pass->terms;
    const Summary *summary = pass->obligations->summary;
    Term partners = terms->truth, lane = summary_lane(summary), other = twin_term(pass->obligations, pass->kind, lane);
    VEC_EACH (meeting, summary->meetings) {
        if (meeting->clocks != 1U << CLOCK_TILE)
            continue;
        if (meeting->mask->traits & TRAIT_LOOP)
            return terms->falsity;
        partners =
            term_all(terms,
                     (Term[]){partners, mask_names_lane(terms, meeting->mask, other),
                              mask_names_lane(terms, twin_term(pass->obligations, pass->kind, meeting->mask), lane)},
                     3);
    }
    return partners;
}

static Term unordered_in_warp(const Pass *pass, const Run *a, const Run *b)
{
    Obligations *obligations = pass->obligations;
    Term in_warp = phase_unordered(obligations, pass->kind, pass->clock + CLOCK_WARP, &a->hull, &b->hull);
    Term in_tile = a->count + b->count == 2 ? phase_unordered(obligations, pass->kind, CLOCK_TILE, &a->hull, &b->hull)
                                            : pass->terms->truth;
    if (in_tile != pass->terms->truth)
        in_warp = term_and(pass->terms, in_warp, term_implies(pass->terms, are_partners(pass), in_tile));
    return term_implies(pass->terms, twin_is_in_same_warp(obligations, pass->kind), in_warp);
}

static Term are_unordered(const Pass *pass, const Run *a, const Run *b)
{
    Terms *terms = pass->terms;
    Obligations *obligations = pass->obligations;
    bool is_prompt = !a->hull.batch && !b->hull.batch;
    Term formula = terms->truth;
    if (a->has_phases && b->has_phases && !are_incoherent(pass, &a->hull, &b->hull) &&
        (a->count + b->count == 2 || !pass->has_partial_meetings)) {
        formula = phase_unordered(obligations, pass->kind, pass->clock, &a->hull, &b->hull);
        if (pass->has_warp_syncs && formula != terms->falsity && !a->hull.collective && !b->hull.collective)
            formula = term_and(terms, formula, unordered_in_warp(pass, a, b));
    }
    if (pass->pairing == PAIRING_ACROSS_GROUPS)
        return is_prompt ? formula : terms->truth;
    if (obligations->summary->problem->semantics.lockstep && is_prompt)
        formula = term_and(terms, formula, escapes_lockstep(pass, a, b));
    /* What follows the group's copy is ordered by its wait alone. */
    if (a->hull.collective)
        formula = term_and(terms, formula,
                           term_not(terms, twin_comes_later(obligations, pass->kind, &a->hull.event, &b->hull.event)));
    if (b->hull.collective)
        formula =
            a->hull.collective
                ? terms->falsity
                : term_and(terms, formula, twin_comes_later(obligations, pass->kind, &a->hull.event, &b->hull.event));
    return formula;
}

Doubt doubt_about(const Pass *pass, const Access *a, const Access *b, Term overlaps, Term unordered)
{
    Obligations *obligations = pass->obligations;
    Doubt doubt = {.rule = RULE_RACE, .accesses = {a, b}, .insts = {a->event.inst, b->event.inst}};
    Term own[] = {a->offset, a->state[pass->clock], a->data ? a->data : a->bytes, a->state[LOCK_HELD],
                  a->state[FLAG_ACQUIRED]};
    Term other[] = {b->offset, b->state[pass->clock], b->data ? b->data : b->bytes, b->state[LOCK_HELD],
                    b->state[FLAG_ACQUIRED]};
    doubt_require(obligations, &doubt, overlaps);
    doubt_require(obligations, &doubt, unordered);
    summary_context(obligations->summary, a->event.guard, own, COUNT_OF(own), &doubt.formulas);
    doubt_require_of_twin(obligations, &doubt, pass->kind, b->event.guard, other, COUNT_OF(other));
    return doubt;
}

Term gap_between(const Pass *pass, const Access *a, const Access *b)
{
    return term_sub(pass->terms, a->offset, twin_term(pass->obligations, pass->kind, b->offset));
}

static Strided split_gap(const Summary *summary, uint64_t strides, Term gap)
{
    bool is_exact;
    Term plain = layout_unround(summary, strides, gap, &is_exact);
    return layout_split(summary, strides, is_exact ? plain : gap);
}

/* `spread` is added to the gap between them. */
static Term overlap_of(const Pass *pass, const Access *a, const Access *b, Term spread)
{
    Terms *terms = pass->terms;
    const Summary *summary = pass->obligations->summary;
    Term gap = term_add(terms, gap_between(pass, a, b), spread);
    Term bytes = twin_term(pass->obligations, pass->kind, b->bytes);
    Strided split = split_gap(summary, summary->inputs.contents[a->object].strides, gap);
    VEC_EACH (stated, summary->problem->contents)
        if (stated->object == a->object && stated->strides) {
            Strided other = split_gap(summary, stated->strides, gap);
            split = other.rest && (!split.rest || term_size(other.rest) < term_size(split.rest)) ? other : split;
        }
    Term overlaps = bytes_overlap(terms, split.rest ? split.rest : gap, a->bytes, bytes);
    if (!split.multiples.count && a->rows.stride && a->rows.stride == b->rows.stride) {
        ArrayRow apart = {term_sub(terms, a->rows.row, twin_term(pass->obligations, pass->kind, b->rows.row)),
                          a->rows.stride};
        overlaps = overlap_by_rows(terms, overlaps, gap, apart, a->bytes, bytes);
    }
    VEC_EACH (multiple, split.multiples)
        overlaps = term_and(terms, overlaps, term_is_zero(terms, *multiple));
    return overlaps;
}

static Term spread_of(Terms *terms, const Run *run)
{
    return term_scale(terms,
                      term_variable(terms, (Symbol){.name = "member", .range = {0, run->steps}, .traits = TRAIT_LOOP}),
                      run->step);
}

static void check_pending(const Pass *pass, const Access *copy, const Access *other)
{
    Term pending = phase_is_pending(pass->obligations, copy, other),
         overlaps = overlap_of(pass, copy, other, pass->terms->zero);
    if (pending != pass->terms->falsity && overlaps != pass->terms->falsity)
        obligations_ask(pass->obligations, doubt_about(pass, copy, other, overlaps, pending), true);
}

static Run *make_run(const Pass *pass, const Member *first, uint32_t count)
{
    Terms *terms = pass->terms;
    Run *run = ARENA_NEW(terms->arena, Run);
    *run = (Run){first, count, *first->access, first->span, {first->access->event.order, first->access->event.order},
                 0,     0,     true,           {nullptr},   false};
    Wide start = term_constant(first->access->offset), step = 0;
    Range reach = {start, start};
    for (const Member *member = first + 1; member < first + count; member++) {
        const Access *access = member->access;
        Wide constant = term_constant(access->offset);
        step = wide_gcd(step, constant - start);
        reach = range_union(reach, (Range){constant, constant});
        run->span = range_union(run->span, member->span);
        run->orders = range_union(run->orders, (Range){access->event.order, access->event.order});
        run->hull.event.guard = term_common_conjuncts(terms, run->hull.event.guard, access->event.guard);
        run->has_phases &= access->state[pass->clock] == run->hull.state[pass->clock] &&
                           (!pass->has_warp_syncs ||
                            access->state[pass->clock + CLOCK_WARP] == run->hull.state[pass->clock + CLOCK_WARP]);
        run->hull.data_kind = DATA_UNKNOWN;
    }
    run->hull.offset = term_plus(terms, first->base, reach.lo);
    run->step = step;
    run->steps = step ? (reach.hi - reach.lo) / step : 0;
    return run;
}

static Run *half_of(const Pass *pass, Run *run, int side)
{
    uint32_t middle = run->count / 2;
    if (!run->halves[side])
        run->halves[side] =
            side ? make_run(pass, run->first + middle, run->count - middle) : make_run(pass, run->first, middle);
    return run->halves[side];
}

/* True if the runs are settled: shown apart, or single accesses that were asked about. */
static bool settle(const Pass *pass, const Run *a, const Run *b, bool are_families)
{
    Terms *terms = pass->terms;
    Obligations *obligations = pass->obligations;
    bool is_async = a->hull.batch || b->hull.batch;
    bool is_coherent = !are_incoherent(pass, &a->hull, &b->hull);
    if (!pass->has_partial_meetings && !is_async && is_coherent && (a->span.lo > b->span.hi || b->span.lo > a->span.hi))
        return true;
    /* Barriers are there for a reason: if the whole families are not apart without them, their parts seldom are. */
    if (!are_families && pass->pairing == PAIRING_IN_GROUP && !(a->has_phases && b->has_phases))
        return false;
    Term overlaps = overlap_of(pass, &a->hull, &b->hull, term_sub(terms, spread_of(terms, a), spread_of(terms, b)));
    Term unordered = overlaps == terms->falsity ? overlaps : are_unordered(pass, a, b);
    if (unordered == terms->falsity)
        return true;
    Doubt doubt = {};
    if (pass->pairing == PAIRING_ACROSS_GROUPS)
        doubt = doubt_about(pass, &a->hull, &b->hull,
                            term_and(terms, overlaps, twin_is_in_other_group(obligations, pass->kind)), unordered);
    else if (a->hull.collective || b->hull.collective)
        doubt = doubt_about(pass, &a->hull, &b->hull, overlaps, unordered);
    else
        doubt = doubt_about(pass, &a->hull, &b->hull,
                            term_and(terms, overlaps, twin_is_other_thread(obligations, pass->kind)), unordered);
    if (a->count + b->count > 2)
        return obligations_glance(obligations, &doubt);
    doubt.differs = data_differs(pass, &a->hull, &b->hull, gap_between(pass, &a->hull, &b->hull));
    doubt_require(obligations, &doubt, doubt.differs);
    doubt_require(obligations, &doubt, tickets_are_distinct(obligations, pass->kind, &a->hull, &b->hull));
    if (is_coherent)
        doubt_require(obligations, &doubt, term_not(terms, locks_order(obligations, pass->kind, &a->hull, &b->hull)));
    if (is_coherent && pass->pairing == PAIRING_ACROSS_GROUPS)
        doubt_require(obligations, &doubt, handoffs_leave_unordered(obligations, &a->hull, &b->hull));
    if (!is_benign_otherwise(pass, doubt))
        obligations_ask(obligations, doubt, true);
    return true;
}

static void check_runs(const Pass *pass, Run *a, Run *b)
{
    if (pass->obligations->stopped || settle(pass, a, b, a->is_family && b->is_family))
        return;
    if (a == b) {
        check_runs(pass, half_of(pass, a, 0), half_of(pass, a, 0));
        check_runs(pass, half_of(pass, a, 0), half_of(pass, a, 1));
        check_runs(pass, half_of(pass, a, 1), half_of(pass, a, 1));
        return;
    }
    for (int side = 0; side < 2; side++)
        check_runs(pass, a->count >= b->count ? half_of(pass, a, side) : a,
                   a->count >= b->count ? b : half_of(pass, b, side));
}

static int compare_keys(const Wide *a, const Wide *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

enum { FAMILY_KEYS = 6, ALL_KEYS = 10 };

static void keys_of(const Member *member, Wide keys[static ALL_KEYS])
{
    const Access *access = member->access;
    const Wide own[ALL_KEYS] = {!access->writes,    access->touch,           access->scope,
                                member->base->id,   access->bytes->id,       access->batch ? access->event.order : 0,
                                member->span.lo,    access->event.guard->id, term_constant(access->offset),
                                access->event.order};
    for (int i = 0; i < ALL_KEYS; i++)
        keys[i] = own[i];
}

static int compare_members(const Member *a, const Member *b, size_t count)
{
    Wide keys[2][ALL_KEYS];
    keys_of(a, keys[0]);
    keys_of(b, keys[1]);
    return compare_keys(keys[0], keys[1], count);
}

static int by_family(const void *a, const void *b)
{
    return compare_members(a, b, ALL_KEYS);
}

static void check_object(const Pass *pass, const Access **accesses, uint32_t count)
{
    Terms *terms = pass->terms;
    Member *members = ARENA_ARRAY(terms->arena, Member, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (Member){accesses[i], term_plus(terms, accesses[i]->offset, -term_constant(accesses[i]->offset)),
                              phase_span(accesses[i]->state[pass->clock])};
    qsort(members, count, sizeof(Member), by_family);
    VEC(Run *) families = {};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_members(&members[first], &members[end], FAMILY_KEYS) == 0)
            end++;
        VEC_PUSH(terms->arena, families, make_run(pass, &members[first], end - first));
        families.items[families.count - 1]->is_family = true;
    }
    for (Run **a = families.items; a < families.items + families.count && (*a)->hull.writes; a++)
        for (Run **b = a; b < families.items + families.count; b++)
            if (!are_atomic_together(pass, &(*a)->hull, &(*b)->hull))
                check_runs(pass, *a, *b);
    for (uint32_t i = 0; i < count && pass->pairing == PAIRING_IN_GROUP; i++)
        for (uint32_t j = 0; accesses[i]->batch && j < count && !pass->obligations->stopped; j++)
            if (accesses[i]->writes || accesses[j]->writes)
                check_pending(pass, accesses[i], accesses[j]);
}

static Pass pass_for(Obligations *obligations, Pairing pairing, Space space)
{
    bool in_group = pairing == PAIRING_IN_GROUP;
    Pass pass = {obligations,
                 obligations->terms,
                 pairing,
                 in_group ? TWIN_OWN_COUNTERS : TWIN_OWN_COUNTERS | TWIN_OWN_GROUP,
                 in_group ? CLOCK_GROUP + space - SPACE_SHARED : CLOCK_GRID,
                 false,
                 false};
    VEC_EACH (meeting, obligations->summary->meetings)
        pass.has_warp_syncs |= in_group && meeting->scope == SCOPE_WARP && meeting->clocks;
    pass.has_partial_meetings =
        clock_has_partial_meetings(obligations, pass.clock) ||
        (pass.has_warp_syncs && clock_has_partial_meetings(obligations, pass.clock + CLOCK_WARP));
    return pass;
}

static int by_object(const void *left, const void *right)
{
    const Access *a = *(const Access *const *)left, *b = *(const Access *const *)right;
    return a->object != b->object ? (int)a->object - (int)b->object : (a > b) - (a < b);
}

void check_races(Obligations *obligations)
{
    const Summary *summary = obligations->summary;
    uint32_t count = summary->accesses.count;
    const Access **accesses = ARENA_ARRAY(obligations->terms->arena, const Access *, count);
    for (uint32_t i = 0; i < count; i++)
        accesses[i] = &summary->accesses.items[i];
    qsort((void *)accesses, count, sizeof(const Access *), by_object);
    bool has_groups = !summary->problem->semantics.only_intra_group &&
                      twin_is_in_other_group(obligations, TWIN_OWN_GROUP) != obligations->terms->falsity;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        bool is_written = false;
        for (; end < count && accesses[end]->object == accesses[first]->object; end++)
            is_written |= accesses[end]->writes;
        Space space = summary->kernel->objects.items[accesses[first]->object].space;
        if (!is_written || space == SPACE_PRIVATE)
            continue;
        Pass pass = pass_for(obligations, PAIRING_IN_GROUP, space == SPACE_CONSTANT ? SPACE_GLOBAL : space);
        check_object(&pass, accesses + first, end - first);
        if (space != SPACE_SHARED && has_groups) {
            pass = pass_for(obligations, PAIRING_ACROSS_GROUPS, space);
            check_object(&pass, accesses + first, end - first);
        }
    }
}
