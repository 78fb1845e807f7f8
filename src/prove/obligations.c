/* Asks questions, and raises those about one thread. */
#include "prove/obligations.h"

enum { MOST_UNDECIDED = 3, MOST_TERMS = 2'000'000, HEAVY_FORMULA = 2000 };

static const char IMPOSSIBLE, BEYOND_ALGEBRA;

static Term copy_of(Terms *terms, Term variable)
{
    if (term_is_const(variable))
        return variable;
    Symbol symbol = *variable->symbol;
    symbol.name = arena_printf(terms->arena, "%s'", symbol.name);
    symbol.has_likely = false;
    return term_variable(terms, symbol);
}

void obligations_init(Obligations *obligations, Summary *summary)
{
    Terms *terms = summary->terms;
    *obligations = (Obligations){.summary = summary, .terms = terms};
    for (int d = 0; d < 3; d++) {
        Term local = copy_of(terms, summary->local_id[d]), group = copy_of(terms, summary->group_id[d]);
        for (int kind = 0; kind < TWIN_COUNT; kind++) {
            Twin *twin = &obligations->twins[kind];
            twin->kind = (TwinKind)kind;
            twin->local_id[d] = local;
            twin->group_id[d] = kind & TWIN_OWN_GROUP ? group : summary->group_id[d];
            substitution_add(terms, &twin->names, summary->local_id[d], local);
            substitution_add(terms, &twin->names, summary->group_id[d], twin->group_id[d]);
        }
    }
    VEC_EACH (counter, summary->counters) {
        Term copy = copy_of(terms, *counter);
        substitution_add(terms, &obligations->twins[TWIN_OWN_COUNTERS].names, *counter, copy);
        substitution_add(terms, &obligations->twins[TWIN_OWN_COUNTERS | TWIN_OWN_GROUP].names, *counter, copy);
    }
    obligations->is_partial = ARENA_ARRAY(terms->arena, bool, summary->meetings.count);
}

Term twin_term(Obligations *obligations, TwinKind kind, Term term)
{
    return term->traits & TRAITS_VARYING ? term_substitute(obligations->terms, &obligations->twins[kind].names, term)
                                         : term;
}

static Term differ(Terms *terms, const Term a[3], const Term b[3])
{
    return term_any(terms, (Term[]){term_ne(terms, a[0], b[0]), term_ne(terms, a[1], b[1]), term_ne(terms, a[2], b[2])},
                    3);
}

Term twin_is_other_thread(Obligations *obligations, TwinKind kind)
{
    return differ(obligations->terms, obligations->summary->local_id, obligations->twins[kind].local_id);
}

Term twin_is_in_other_group(Obligations *obligations, TwinKind kind)
{
    return differ(obligations->terms, obligations->summary->group_id, obligations->twins[kind].group_id);
}

Term twin_is_in_same_warp(Obligations *obligations, TwinKind kind)
{
    Term warp = summary_warp(obligations->summary);
    return term_eq(obligations->terms, warp, twin_term(obligations, kind, warp));
}

Term twin_comes_later(Obligations *obligations, TwinKind kind, const Event *first, const Event *second)
{
    Terms *terms = obligations->terms;
    const Nest *a = first->nest, *b = second->nest;
    while (a != b) {
        if (a && (!b || a->depth >= b->depth))
            a = a->outer;
        else
            b = b->outer;
    }
    Term later = term_bool(terms, first->order < second->order);
    for (; a; a = a->outer) {
        Term other = twin_term(obligations, kind, a->counter);
        later = term_or(terms, term_lt(terms, a->counter, other),
                        term_and(terms, term_eq(terms, a->counter, other), later));
    }
    return later;
}

void doubt_require(Obligations *obligations, Doubt *doubt, Term formula)
{
    VEC_EACH (present, doubt->formulas)
        if (*present == formula)
            return;
    if (formula != obligations->terms->truth)
        VEC_PUSH(obligations->terms->arena, doubt->formulas, formula);
}

void doubt_require_of_twin(Obligations *obligations, Doubt *doubt, TwinKind kind, Term guard, const Term *terms,
                           uint32_t count)
{
    TermList facts = {};
    summary_context(obligations->summary, guard, terms, count, &facts);
    VEC_EACH (fact, facts)
        doubt_require(obligations, doubt, twin_term(obligations, kind, *fact));
    doubt->other = &obligations->twins[kind];
}

static void print_question(const Obligations *obligations, const Doubt *doubt, Answer answer, Effort effort)
{
    const Kernel *kernel = obligations->summary->kernel;
    fprintf(stderr, "%s%s at lines %u and %u: %s\n", doubt->gap ? "no model" : rule_name(doubt->rule),
            effort == EFFORT_GLANCE ? " (at a glance)" : "",
            kernel->locs.items[kernel->insts.items[doubt->insts[0]].loc].line,
            kernel->locs.items[kernel->insts.items[doubt->insts[1]].loc].line,
            (const char *[]){"undecided", "impossible", "possible"}[answer]);
    VEC_EACH (formula, doubt->formulas)
        fprintf(stderr, "    %s\n", term_text(obligations->terms->arena, *formula));
}

/* Which parts of a guard count as costly. Functions always do. */
typedef enum { COSTLY_VARIABLE_DIVISORS, COSTLY_ALL_DIVISORS } Costly;

/* Whether the term has a costly part that is not among those `wanted`. */
static bool has_foreign_part(const TermMap *wanted, Term term, Costly costly)
{
    bool may_have = costly == COSTLY_ALL_DIVISORS || (term->traits & (TRAIT_NONLINEAR | TRAIT_DATA | TRAIT_UNKNOWN));
    if (!may_have || term_map_get(wanted, term))
        return false;
    bool divides = term->kind == TERM_DIV || term->kind == TERM_MOD;
    if ((term->kind == TERM_APPLY && term->count) || term->weight > HEAVY_FORMULA ||
        (divides && (costly == COSTLY_ALL_DIVISORS || !term_is_const(term->args[1]))))
        return true;
    for (uint32_t i = 0; i < term->count; i++)
        if (has_foreign_part(wanted, term->args[i], costly))
            return true;
    return false;
}

/* Guards often hold costly tests that have nothing to do with where two accesses lie, so this tries without them. */
static bool is_impossible_in_brief(Obligations *obligations, const Doubt *doubt, Effort effort, Costly costly)
{
    Terms *terms = obligations->terms;
    if (doubt->rule != RULE_RACE || !doubt->formulas.count || !(doubt->formulas.items[0]->traits & TRAIT_NONLINEAR))
        return false;
    Arena scratch = {};
    Applications wanted = {};
    Query brief = {.terms = terms};
    bool is_briefer = false;
    term_find_applications(&scratch, &wanted, doubt->formulas.items[0]);
    VEC_EACH (formula, doubt->formulas) {
        for (uint32_t i = 0; i < term_conjunct_count(*formula); i++) {
            if (has_foreign_part(&wanted.seen, term_conjunct(*formula, i), costly))
                is_briefer = true;
            else
                VEC_PUSH(&scratch, brief.formulas, term_conjunct(*formula, i));
        }
    }
    bool is_impossible = is_briefer && decide(obligations->summary->deciders, &brief,
                                              effort < EFFORT_SHORT ? effort : EFFORT_SHORT) == ANSWER_IMPOSSIBLE;
    arena_free(&scratch);
    return is_impossible;
}

static Answer answer_question(Obligations *obligations, const Doubt *doubt, Effort effort, Model *model)
{
    Terms *terms = obligations->terms;
    obligations->stopped |= terms->count > (obligations->summary->problem->only_prove ? MOST_TERMS / 8 : MOST_TERMS);
    Term key = term_all(terms, doubt->formulas.items, doubt->formulas.count);
    const void *settled = term_map_get(&obligations->settled, key);
    if (key == terms->falsity || settled == &IMPOSSIBLE)
        return terms->overflowed ? ANSWER_UNKNOWN : ANSWER_IMPOSSIBLE;
    if (settled == &BEYOND_ALGEBRA && effort != EFFORT_ALL)
        return ANSWER_UNKNOWN;
    obligations->count++;
    Answer answer = !settled && is_impossible_in_brief(obligations, doubt, effort, COSTLY_VARIABLE_DIVISORS)
                        ? ANSWER_IMPOSSIBLE
                        : decide(obligations->summary->deciders, &(Query){terms, doubt->formulas, model, false},
                                 settled ? EFFORT_Z3 : effort);
    if (answer == ANSWER_UNKNOWN && !settled && effort != EFFORT_GLANCE &&
        is_impossible_in_brief(obligations, doubt, effort, COSTLY_ALL_DIVISORS))
        answer = ANSWER_IMPOSSIBLE;
    if (answer == ANSWER_IMPOSSIBLE || (answer == ANSWER_UNKNOWN && effort >= EFFORT_ALGEBRA))
        term_map_put(terms->arena, &obligations->settled, key,
                     answer == ANSWER_IMPOSSIBLE ? &IMPOSSIBLE : &BEYOND_ALGEBRA);
    if (obligations->summary->problem->dumps & DUMP_OBLIGATIONS)
        print_question(obligations, doubt, answer, effort);
    return answer;
}

bool obligations_glance(Obligations *obligations, const Doubt *doubt)
{
    return answer_question(obligations, doubt, EFFORT_GLANCE, nullptr) == ANSWER_IMPOSSIBLE;
}

static Term ones_grow(const Summary *summary, Term low, Term high)
{
    Terms *terms = summary->terms;
    Term is_lower =
        term_and(terms, term_eq(terms, low->args[0], high->args[0]), term_lt(terms, low->args[1], high->args[1]));
    return term_implies(terms, is_lower,
                        term_le(terms, term_add(terms, low, term_apply(terms, summary->bit_at, low->args, 2)), high));
}

/* What is known of two applications of one function, beyond its being a function. */
static void require_relations(Obligations *obligations, Doubt *doubt)
{
    const Summary *summary = obligations->summary;
    Terms *terms = obligations->terms;
    Arena scratch = {};
    Applications all = {};
    VEC_EACH (formula, doubt->formulas)
        if ((*formula)->traits & (TRAIT_DATA | TRAIT_UNKNOWN))
            term_find_applications(&scratch, &all, *formula);
    VEC_EACH (a, all.found) {
        const Symbol *symbol = (*a)->symbol;
        unsigned relations = symbol->role == ROLE_CONTENT ? summary->inputs.contents[symbol->index].relations : 0;
        for (const Term *b = all.found.items; b < a && (relations || symbol->role == ROLE_ONES_BELOW); b++)
            if ((*b)->symbol == symbol)
                doubt_require(obligations, doubt,
                              relations ? contents_relation(terms, relations, *a, *b)
                                        : term_and(terms, ones_grow(summary, *a, *b), ones_grow(summary, *b, *a)));
    }
    arena_free(&scratch);
}

static bool is_waived(const Obligations *obligations, const Doubt *doubt)
{
    const Kernel *kernel = obligations->summary->kernel;
    const Inst *insts = kernel->insts.items;
    VEC_EACH (like, obligations->waiver.likes) {
        bool is_alike = like->accesses[0] && doubt->accesses[0]
                            ? like->accesses[0]->object == doubt->accesses[0]->object
                            : like->rule == RULE_DIVERGENCE ||
                                  kernel_same_line(kernel, insts[like->insts[0]].loc, insts[doubt->insts[0]].loc);
        if (like->rule == doubt->rule && is_alike)
            return true;
    }
    return false;
}

bool obligations_ask(Obligations *obligations, Doubt doubt, bool record)
{
    Terms *terms = obligations->terms;
    if (is_waived(obligations, &doubt))
        return true;
    require_relations(obligations, &doubt);
    Model model = {.terms = terms, .arena = terms->arena};
    Answer answer =
        obligations->stopped ? ANSWER_UNKNOWN : answer_question(obligations, &doubt, obligations->effort, &model);
    if (answer == ANSWER_IMPOSSIBLE || !record || obligations->stopped)
        return answer == ANSWER_IMPOSSIBLE;
    doubt.model = answer == ANSWER_POSSIBLE ? arena_copy(terms->arena, &model, sizeof model) : nullptr;
    VEC_PUSH(terms->arena, obligations->doubts, doubt);
    uint32_t undecided = 0;
    VEC_EACH (known, obligations->doubts)
        undecided += !known->model;
    obligations->stopped = obligations->doubts.count >= obligations->most_doubts || undecided >= MOST_UNDECIDED;
    /* There is no proof now, and further doubts only add to the findings. */
    if (doubt.model)
        obligations->effort = EFFORT_SHORT;
    else if (obligations->effort == EFFORT_ALL)
        obligations->effort = EFFORT_ALGEBRA;
    return false;
}

void obligations_check(Obligations *obligations, Doubt doubt, Term guard, Term holds)
{
    if (holds == obligations->terms->truth)
        return;
    doubt_require(obligations, &doubt, term_not(obligations->terms, holds));
    summary_context(obligations->summary, guard, &holds, 1, &doubt.formulas);
    obligations_ask(obligations, doubt, true);
}

static void check_access(Obligations *obligations, const Access *access)
{
    Terms *terms = obligations->terms;
    const Summary *summary = obligations->summary;
    const Object *object = &summary->kernel->objects.items[access->object];
    unsigned rules = summary->problem->semantics.rules;
    Term size = summary->object_bytes[access->object];
    Doubt doubt = {.rule = RULE_CONSTANT, .accesses = {access}, .insts = {access->event.inst}};
    if ((rules & RULE_BIT(RULE_CONSTANT)) && (access->writes ? object->read_only : object->write_only))
        obligations_check(obligations, doubt, access->event.guard, terms->falsity);
    doubt.rule = RULE_BOUNDS;
    if ((rules & RULE_BIT(RULE_BOUNDS)) && size)
        obligations_check(obligations, doubt, access->event.guard,
                          term_and(terms, term_nonnegative(terms, access->offset),
                                   term_le(terms, term_add(terms, access->offset, access->bytes), size)));
}

bool obligations_discharge(Obligations *obligations, Effort effort, uint32_t most_doubts)
{
    const Summary *summary = obligations->summary;
    obligations->effort = effort;
    obligations->most_doubts = most_doubts;
    obligations->doubts = (typeof(obligations->doubts)){};
    obligations->stopped = summary->too_large;
    VEC_EACH (check, summary->checks)
        if (!check->gap || !obligations->waiver.of_gaps)
            obligations_check(obligations,
                              (Doubt){.rule = check->rule, .gap = check->gap, .insts = {check->event.inst}},
                              check->event.guard, check->holds);
    check_convergence(obligations);
    if (summary->problem->semantics.rules & RULE_BIT(RULE_RACE))
        check_races(obligations);
    for (uint32_t i = 0; i < summary->accesses.count && !obligations->stopped; i++)
        check_access(obligations, &summary->accesses.items[i]);
    check_counter_limits(obligations);
    return obligations_are_met(obligations);
}

bool obligations_are_met(const Obligations *obligations)
{
    return !obligations->doubts.count && !obligations->stopped && !obligations->terms->overflowed;
}
