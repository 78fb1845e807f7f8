/* What may be taken as known in a question about a summary. */
#include "prove/summary.h"

/* Past this, a claim with bitwise operations is about a hash or a cipher, of which the algebra shows nothing. */
enum { MOST_BITWISE_WEIGHT = 1000 };

void summary_context(const Summary *summary, Term guard, const Term *terms, uint32_t count, TermList *facts)
{
    Arena *arena = summary->terms->arena, scratch = {};
    uint32_t first = facts->count;
    VEC_PUSH(arena, *facts, guard);
    VEC_EACH (fact, summary->launch_facts)
        VEC_PUSH(arena, *facts, *fact);
    VEC_EACH (fact, summary->assumptions)
        VEC_PUSH(arena, *facts, *fact);
    if (!summary->meanings.count)
        return;
    Applications mentioned = {};
    term_find_applications(&scratch, &mentioned, facts->items[first]);
    for (uint32_t i = 0; i < count; i++)
        term_find_applications(&scratch, &mentioned, terms[i]);
    for (uint32_t i = 0; i < mentioned.found.count; i++) {
        const Meaning *meaning = term_map_get(&summary->meanings, mentioned.found.items[i]);
        if (!meaning)
            continue;
        Term when = term_conjuncts_beyond(summary->terms, meaning->when, guard);
        VEC_PUSH(arena, *facts, term_implies(summary->terms, when, meaning->fact));
        term_find_applications(&scratch, &mentioned, meaning->fact);
    }
    deciders_charge(summary->deciders, mentioned.seen.count);
    arena_free(&scratch);
}

typedef struct {
    bool holds;
    Effort effort;
} Attempt;

/* Leaves out the facts that share no symbol with the claim, or with a fact that does. */
static TermList facts_near(const Summary *summary, Term guard, Term claim)
{
    Arena *arena = summary->terms->arena;
    TermList all = {}, near = {};
    summary_context(summary, guard, &claim, 1, &all);
    VEC_PUSH(arena, near, term_not(summary->terms, claim));
    uint64_t symbols = claim->symbols;
    for (int pass = 0; pass < 2; pass++) {
        uint64_t wanted = symbols;
        VEC_EACH (fact, all) {
            for (uint32_t i = 0; i < term_conjunct_count(*fact); i++) {
                Term part = term_conjunct(*fact, i);
                if (!(part->symbols & wanted))
                    continue;
                symbols |= part->symbols;
                if (pass)
                    VEC_PUSH(arena, near, part);
            }
        }
    }
    return near;
}

/* Claims over the same symbols are mostly alike, as the offsets of an unrolled loop are, and so are their failures. */
static bool try_claim(const Summary *summary, const Query *query, Term claim, Effort effort)
{
    enum { MOST_WASTED = 4, COSTLY_WORK = 30'000 };
    Deciders *deciders = summary->deciders;
    uint64_t wasted = table_get(&deciders->wasted, claim->symbols).number;
    int64_t work = deciders->work;
    if (effort == EFFORT_GLANCE && wasted >= MOST_WASTED)
        effort = EFFORT_LINEAR;
    if (decide(deciders, query, effort) == ANSWER_IMPOSSIBLE)
        return true;
    if (deciders->work - work > COSTLY_WORK)
        table_put(summary->terms->arena, &deciders->wasted, claim->symbols, (Word){.number = wasted + 1});
    return false;
}

bool summary_shows(const Summary *summary, Term guard, Term claim, Effort effort)
{
    Terms *terms = summary->terms;
    claim = term_conjuncts_beyond(terms, claim, guard);
    if (claim == terms->truth)
        return true;
    bool is_scrambled = (claim->traits & TRAIT_BITWISE) && claim->weight > MOST_BITWISE_WEIGHT;
    if (claim == terms->falsity || (claim->traits & TRAIT_PLACEHOLDER) || is_scrambled ||
        summary->deciders->algebra_budget <= 0)
        return false;
    Query query = {.terms = terms, .formulas = facts_near(summary, guard, claim)};
    Term key = term_all(terms, query.formulas.items, query.formulas.count);
    const Attempt *known = term_map_get(&summary->deciders->claims, key);
    if (known && (known->holds || known->effort >= effort))
        return known->holds;
    Attempt verdict = {try_claim(summary, &query, claim, effort), effort};
    term_map_put(terms->arena, &summary->deciders->claims, key, arena_copy(terms->arena, &verdict, sizeof verdict));
    return verdict.holds;
}

bool summary_implies(const Summary *summary, Term guard, Term claim)
{
    return summary_shows(summary, guard, claim, EFFORT_GLANCE);
}

bool summary_mentions(const Summary *summary, Term input)
{
    Arena arena = {};
    Applications all = {};
    VEC_EACH (access, summary->accesses) {
        term_find_applications(&arena, &all, access->offset);
        term_find_applications(&arena, &all, access->event.guard);
    }
    VEC_EACH (meeting, summary->meetings)
        term_find_applications(&arena, &all, meeting->event.guard);
    VEC_EACH (check, summary->checks) {
        term_find_applications(&arena, &all, check->holds);
        term_find_applications(&arena, &all, check->event.guard);
    }
    bool is_mentioned = term_map_get(&all.seen, input);
    arena_free(&arena);
    return is_mentioned;
}

Term pinned_value(Terms *terms, Term guard, Term variable)
{
    if (term_is_const(variable))
        return variable;
    for (uint32_t i = 0; i < term_conjunct_count(guard); i++) {
        Term part = term_conjunct(guard, i),
             sum = part->kind == TERM_EQ || part->kind == TERM_GE ? part->args[0] : terms->zero;
        if (term_size(sum) != 1 || term_monomial(sum, 0) != variable)
            continue;
        Term value = term_const(terms, -term_constant(sum) * term_coef(sum, 0));
        if (term_eq(terms, variable, value) == part)
            return value;
    }
    return nullptr;
}

Term contents_relation(Terms *terms, unsigned relations, Term a, Term b)
{
    Term all = terms->truth;
    if (a->symbol != b->symbol || a->symbol->role != ROLE_CONTENT)
        return all;
    if (relations & CONTENTS_DISTINCT)
        all = term_implies(terms, term_eq(terms, a, b), term_eq(terms, a->args[0], b->args[0]));
    for (int flip = 0; (relations & CONTENTS_SORTED) && flip < 2; flip++) {
        Term low = flip ? b : a, high = flip ? a : b;
        all = term_and(terms, all,
                       term_implies(terms, term_le(terms, low->args[0], high->args[0]), term_le(terms, low, high)));
    }
    return all;
}

Term flag_address(Terms *terms, ObjectId object, Term offset)
{
    return term_plus(terms, term_scale(terms, offset, WIDE_BIT(16)), 1 + object % (WIDE_BIT(16) - 1));
}

Term inputs_threads(Terms *terms, const Inputs *inputs)
{
    return term_mul(terms, inputs->local_size[0], term_mul(terms, inputs->local_size[1], inputs->local_size[2]));
}

Term summary_linear_id(const Summary *summary)
{
    Term id = summary->local_id[2];
    for (int d = 1; d >= 0; d--)
        id =
            term_add(summary->terms, term_mul(summary->terms, id, summary->inputs.local_size[d]), summary->local_id[d]);
    return id;
}

Term summary_warp(const Summary *summary)
{
    return term_div_by(summary->terms, summary_linear_id(summary), summary->inputs.warp_size);
}

Term summary_lane(const Summary *summary)
{
    return term_mod_by(summary->terms, summary_linear_id(summary), summary->inputs.warp_size);
}

static void print_event(FILE *out, const Summary *summary, const Event *event, const char *what)
{
    const Loc *loc = &summary->kernel->locs.items[summary->kernel->insts.items[event->inst].loc];
    fprintf(out, "line %u: %s\n    when %s\n", loc->line, what, term_text(summary->terms->arena, event->guard));
}

void summary_print(FILE *out, const Summary *summary)
{
    Arena *arena = summary->terms->arena;
    fprintf(out, "summary of %s\n", summary->kernel->instance);
    VEC_EACH (fact, summary->assumptions)
        fprintf(out, "assume %s\n", term_text(arena, *fact));
    VEC_EACH (limit, summary->limits)
        fprintf(out, "limit %s < 2^%u\n", term_text(arena, limit->magnitude), limit->bits);
    VEC_EACH (access, summary->accesses) {
        const Object *object = &summary->kernel->objects.items[access->object];
        const char *verb = access->touch == TOUCH_ATOMIC ? "atomic" : (const char *[]){"read", "write"}[access->writes];
        print_event(out, summary, &access->event,
                    arena_printf(arena, "%s %s bytes of %s at %s", verb, term_text(arena, access->bytes), object->name,
                                 term_text(arena, access->offset)));
        if (object->space >= SPACE_SHARED && object->space <= SPACE_IMAGE)
            fprintf(out, "    phase %s\n", term_text(arena, access->state[CLOCK_GROUP + object->space - SPACE_SHARED]));
    }
    VEC_EACH (meeting, summary->meetings)
        print_event(out, summary, &meeting->event, op_name(summary->kernel->insts.items[meeting->event.inst].op));
    VEC_EACH (check, summary->checks)
        print_event(out, summary, &check->event,
                    check->gap ? check->gap : arena_printf(arena, "check %s", term_text(arena, check->holds)));
}
