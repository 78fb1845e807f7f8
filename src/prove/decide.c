#include "prove/decide.h"

#include "base/clock.h"

enum {
    GLANCE_ALLOWANCE = 40 * 1000,
    SHORT_ALLOWANCE = 200 * 1000,
    ALGEBRA_ALLOWANCE = 1200 * 1000,
    ALGEBRA_BUDGET = 50 * 1000 * 1000,
    FRUGAL_BUDGET = 1500 * 1000,
    Z3_ALLOWANCE = 2 * 1000 * 1000,
    Z3_BUDGET = 4 * 1000 * 1000,
    NOTABLE_WORK = 2000,
    SAMPLES = 200,
};

void deciders_init(Deciders *deciders, const Problem *problem)
{
    *deciders = (Deciders){.problem = problem, .z3_budget = Z3_BUDGET};
    deciders->algebra_budget = problem->is_frugal ? FRUGAL_BUDGET : ALGEBRA_BUDGET;
    deciders->deadline = problem->timeout_s > 0 ? clock_now() + problem->timeout_s : 0;
    deciders->smt.dump = problem->dumps & DUMP_SMT ? stderr : NULL;
}

void deciders_free(Deciders *deciders)
{
    smt_close(&deciders->smt);
}

int64_t deciders_allow(Deciders *deciders, int64_t budget)
{
    int64_t left = deciders->algebra_budget;
    deciders->algebra_budget = budget;
    return left;
}

void deciders_charge(Deciders *deciders, int64_t work)
{
    deciders->algebra_budget -= work;
    deciders->work += work;
}

bool deciders_timed_out(const Deciders *deciders)
{
    return deciders->deadline > 0 && clock_now() > deciders->deadline;
}

static bool holds_in(Model *model, const Query *query)
{
    VEC_EACH (formula, query->formulas)
        if (!model_value(model, *formula))
            return false;
    return !model->overflowed;
}

/* Brute force: whether some seeded assignment of small or extreme values meets the query. */
static bool has_sampled_model(const Query *query)
{
    Arena arena = {0};
    Applications all = {0};
    VEC_EACH (formula, query->formulas)
        term_find_applications(&arena, &all, *formula);
    bool found = false;
    uint64_t state = 1;
    for (unsigned sample = 0; sample < SAMPLES && !found; sample++) {
        Model model = {.terms = query->terms, .arena = &arena};
        VEC_EACH (application, all.found) {
            state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
            Range range = (*application)->range;
            Wide step = (Wide)(state >> 40) % (2 + sample % 7);
            Wide value = (state >> 33) % 16 ? range_nearest_zero(range) + step : range.hi - step;
            model_bind(&model, model_point(&model, *application), wide_wrap(value, range));
        }
        found = holds_in(&model, query);
    }
    arena_free(&arena);
    return found;
}

static void cross_check(Deciders *deciders, const Query *query, Answer answer)
{
    int64_t budget = Z3_ALLOWANCE / 8;
    Query again = {query->terms, query->formulas, NULL, false};
    if (answer == ANSWER_POSSIBLE && query->model && !holds_in(query->model, query))
        deciders->disagreement = "the index algebra gave a model that is none";
    else if (answer == ANSWER_IMPOSSIBLE && has_sampled_model(query))
        deciders->disagreement = "brute force found what the index algebra ruled out";
    else if (answer == ANSWER_IMPOSSIBLE && smt_solve(&deciders->smt, &again, budget, &budget) == ANSWER_POSSIBLE)
        deciders->disagreement = "Z3 found what the index algebra ruled out";
}

static void make_positive(Deciders *deciders, Terms *terms, Term variable, Substitution *narrower, TermList *narrowed)
{
    if (variable->kind != TERM_APPLY || variable->count || variable->range.lo >= 1 || variable->range.hi <= 1 ||
        term_map_get(&narrower->done, variable))
        return;
    Term positive = term_map_get(&deciders->positives, variable);
    if (!positive) {
        Symbol symbol = *variable->symbol;
        symbol.range.lo = 1;
        positive = term_variable(terms, symbol);
        term_map_put(terms->arena, &deciders->positives, variable, positive);
    }
    substitution_add(terms, narrower, variable, positive);
    VEC_PUSH(terms->arena, *narrowed, variable);
}

/* Finds the inputs that a comparison shows to be positive, as `x < n` does. */
static void find_positives(Deciders *deciders, Terms *terms, Term comparison, Substitution *narrower,
                           TermList *narrowed)
{
    Term sum = comparison->kind == TERM_GE ? comparison->args[0] : terms->zero, only = NULL;
    Range rest = {term_constant(sum), term_constant(sum)};
    for (uint32_t i = 0; i < term_size(sum); i++) {
        if (term_coef(sum, i) > 0 && !only)
            only = term_monomial(sum, i);
        else
            rest = range_add(rest, range_scale(term_monomial(sum, i)->range, term_coef(sum, i)));
    }
    if (!only || rest.hi >= 0 || (only->traits & TRAITS_VARYING))
        return;
    uint32_t signed_factors = 0;
    for (uint32_t i = 0; i < term_degree(only); i++)
        signed_factors += term_factor(only, i)->range.lo < 0;
    for (uint32_t i = 0; i < term_degree(only) && signed_factors <= 1; i++)
        make_positive(deciders, terms, term_factor(only, i), narrower, narrowed);
}

/* Finds a variable that a comparison shows to equal another, whose range is no wider. */
static void find_equals(Terms *terms, Term comparison, Substitution *narrower, TermList *narrowed)
{
    Term sum = comparison->kind == TERM_EQ ? comparison->args[0] : terms->zero;
    if (term_size(sum) != 2 || term_constant(sum) || term_coef(sum, 0) != -term_coef(sum, 1))
        return;
    Term kept = term_monomial(sum, 0), dropped = term_monomial(sum, 1);
    if (kept->kind != TERM_APPLY || dropped->kind != TERM_APPLY || kept->count || dropped->count ||
        !(kept->traits & TRAITS_VARYING) || !range_within(kept->range, dropped->range) ||
        term_map_get(&narrower->done, kept) || term_map_get(&narrower->done, dropped))
        return;
    substitution_add(terms, narrower, dropped, kept);
    term_map_put(terms->arena, &narrower->done, kept, kept);
    VEC_PUSH(terms->arena, *narrowed, dropped);
}

/* Products are far easier when the signs of their factors show in their ranges, and equal factors are one term. */
static Answer solve_simplified(Deciders *deciders, const Query *query, int64_t *budget)
{
    Terms *terms = query->terms;
    Substitution narrower = {0};
    TermList narrowed = {0};
    Query simpler = {.terms = terms, .model = query->model, .is_shallow = query->is_shallow};
    uint32_t traits = 0;
    VEC_EACH (formula, query->formulas)
        traits |= (*formula)->traits;
    VEC_EACH (formula, query->formulas)
        for (uint32_t i = 0; (traits & TRAIT_NONLINEAR) && i < term_conjunct_count(*formula); i++) {
            find_positives(deciders, terms, term_conjunct(*formula, i), &narrower, &narrowed);
            find_equals(terms, term_conjunct(*formula, i), &narrower, &narrowed);
        }
    if (!narrowed.count)
        return algebra_solve(query, budget);
    VEC_EACH (formula, query->formulas)
        VEC_PUSH(terms->arena, simpler.formulas, term_substitute(terms, &narrower, *formula));
    Answer answer = algebra_solve(&simpler, budget);
    for (uint32_t i = 0; answer == ANSWER_POSSIBLE && query->model && i < narrowed.count; i++)
        model_bind(query->model, narrowed.items[i],
                   model_value(query->model, term_substitute(terms, &narrower, narrowed.items[i])));
    return answer;
}

typedef struct {
    int64_t allowance, spent;
} Failure;

/* Each summary of a kernel asks much the same as the one before, in symbols of its own. A query that is like one that
 * came to nothing is left undecided, at the same cost to the budget. No proof is taken from a likeness. */
static Answer solve_unless_futile(Deciders *deciders, const Query *query, int64_t *left)
{
    uint64_t key = query->is_shallow + 2 * (query->model != NULL);
    VEC_EACH (formula, query->formulas)
        key += mix_pair((*formula)->likeness, 0);
    int64_t allowance = *left;
    const Failure *failure = table_get(&deciders->failures, key).pointer;
    if (failure && (failure->allowance >= allowance || failure->spent < failure->allowance)) {
        *left -= (int64_t)wide_min(failure->spent, allowance);
        return ANSWER_UNKNOWN;
    }
    Answer answer = solve_simplified(deciders, query, left);
    bool has_failed = answer == ANSWER_UNKNOWN || (answer == ANSWER_POSSIBLE && !query->model);
    if (has_failed && allowance - *left > NOTABLE_WORK)
        table_put(query->terms->arena, &deciders->failures, key,
                  (Word){.pointer = arena_copy(query->terms->arena, &(Failure){allowance, allowance - *left},
                                               sizeof(Failure))});
    return answer;
}

static Answer ask_algebra(Deciders *deciders, const Query *query, int64_t allowance)
{
    allowance = (int64_t)wide_min(allowance, deciders->algebra_budget);
    int64_t left = allowance;
    Answer answer = deciders->algebra_budget > 0 ? solve_unless_futile(deciders, query, &left) : ANSWER_UNKNOWN;
    deciders_charge(deciders, allowance - left);
    deciders->by_algebra += answer != ANSWER_UNKNOWN;
    if (deciders->problem->cross_check)
        cross_check(deciders, query, answer);
    return answer;
}

/* Z3 seldom settles products of integers that the algebra could not, and then it does so early. It does better where
 * the bits of an id or of data are in question, and not just those of an input. */
static int64_t z3_allowance(const Query *query, Effort effort)
{
    bool is_hopeless = term_all(query->terms, query->formulas.items, query->formulas.count)->traits & TRAIT_NONLINEAR;
    VEC_EACH (formula, query->formulas)
        is_hopeless &= !((*formula)->traits & TRAIT_BITWISE) || !((*formula)->traits & TRAITS_VARYING);
    return effort < EFFORT_ALGEBRA || is_hopeless ? Z3_ALLOWANCE / 16 : Z3_ALLOWANCE;
}

Answer decide(Deciders *deciders, const Query *query, Effort effort)
{
    if (query->terms->overflowed || deciders_timed_out(deciders))
        return ANSWER_UNKNOWN;
    VEC_EACH (formula, query->formulas)
        if (*formula == query->terms->falsity)
            return ANSWER_IMPOSSIBLE;
    unsigned off = deciders->problem->deciders_off;
    Answer answer = ANSWER_UNKNOWN;
    if (effort != EFFORT_Z3 && !(off & DECIDER_ALGEBRA))
        answer = ask_algebra(deciders, &(Query){query->terms, query->formulas, query->model, effort == EFFORT_LINEAR},
                             (int64_t[]){GLANCE_ALLOWANCE / 4, GLANCE_ALLOWANCE, SHORT_ALLOWANCE, ALGEBRA_ALLOWANCE, 0,
                                         ALGEBRA_ALLOWANCE}[effort]);
    if (answer == ANSWER_UNKNOWN && (effort >= EFFORT_Z3 || off & DECIDER_ALGEBRA) && !(off & DECIDER_Z3) &&
        !deciders->problem->is_frugal) {
        answer = smt_solve(&deciders->smt, query, z3_allowance(query, effort), &deciders->z3_budget);
        deciders->work += ALGEBRA_ALLOWANCE;
        deciders->by_z3 += answer != ANSWER_UNKNOWN;
    }
    return answer;
}
