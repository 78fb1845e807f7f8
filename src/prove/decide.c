#include "prove/decide.h"

#include "base/clock.h"
#include "prove/narrow.h"

enum {
    GLANCE_ALLOWANCE = 40'000,
    SHORT_ALLOWANCE = 200'000,
    ALGEBRA_ALLOWANCE = 1'200'000,
    ALGEBRA_BUDGET = 50'000'000,
    FRUGAL_BUDGET = 1'500'000,
    Z3_ALLOWANCE = 2'000'000,
    Z3_BUDGET = 4'000'000,
    NOTABLE_WORK = 2000,
    SAMPLES = 200,
};

void deciders_init(Deciders *deciders, const Problem *problem)
{
    *deciders = (Deciders){.problem = problem, .z3_budget = Z3_BUDGET};
    deciders->algebra_budget = problem->is_frugal ? FRUGAL_BUDGET : ALGEBRA_BUDGET;
    deciders->deadline = problem->timeout_s > 0 ? clock_now() + problem->timeout_s : 0;
    deciders->smt.dump = problem->dumps & DUMP_SMT ? stderr : nullptr;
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
    Arena arena = {};
    Applications all = {};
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
    Query again = {query->terms, query->formulas, nullptr, false};
    if (answer == ANSWER_POSSIBLE && query->model && !holds_in(query->model, query))
        deciders->disagreement = "the index algebra gave a model that is none";
    else if (answer == ANSWER_IMPOSSIBLE && has_sampled_model(query))
        deciders->disagreement = "brute force found what the index algebra ruled out";
    else if (answer == ANSWER_IMPOSSIBLE && smt_solve(&deciders->smt, &again, budget, &budget) == ANSWER_POSSIBLE)
        deciders->disagreement = "Z3 found what the index algebra ruled out";
}

static Answer solve_narrowed(Deciders *deciders, const Query *query, int64_t *budget)
{
    Narrowing narrowing = narrowing_implied(query, &deciders->positives);
    Query simpler = narrowing_apply(&narrowing, query);
    Answer answer = algebra_solve(&simpler, budget);
    if (answer == ANSWER_POSSIBLE && query->model)
        narrowing_extend_model(&narrowing, query->model);
    return answer;
}

typedef struct {
    int64_t allowance, spent;
} Failure;

/* Each summary of a kernel asks much the same as the one before, in symbols of its own. A query that is like one that
 * came to nothing is left undecided, at the same cost to the budget. No proof is taken from a likeness. */
static Answer solve_unless_futile(Deciders *deciders, const Query *query, int64_t *left)
{
    uint64_t key = query->is_shallow + 2 * (query->model != nullptr);
    VEC_EACH (formula, query->formulas)
        key += mix_pair((*formula)->likeness, 0);
    int64_t allowance = *left;
    const Failure *failure = table_get(&deciders->failures, key).pointer;
    if (failure && (failure->allowance >= allowance || failure->spent < failure->allowance)) {
        *left -= (int64_t)wide_min(failure->spent, allowance);
        return ANSWER_UNKNOWN;
    }
    Answer answer = solve_narrowed(deciders, query, left);
    bool has_failed = answer == ANSWER_UNKNOWN || (answer == ANSWER_POSSIBLE && !query->model);
    if (has_failed && allowance - *left > NOTABLE_WORK)
        table_put(query->terms->arena, &deciders->failures, key,
                  (Word){.pointer = arena_copy(query->terms->arena, &(Failure){allowance, allowance - *left},
                                               sizeof(Failure))});
    return answer;
}

static bool has_likely_model(Deciders *deciders, const Query *query, int64_t *left)
{
    Narrowing narrowing = narrowing_likely(query);
    Query simpler = narrowing_apply(&narrowing, query);
    if (!narrowing.replaced.count || solve_unless_futile(deciders, &simpler, left) != ANSWER_POSSIBLE)
        return false;
    narrowing_extend_model(&narrowing, query->model);
    return true;
}

/* A short search that runs out is followed by one for a likely model, and only then by a long one. */
static Answer solve_in_steps(Deciders *deciders, const Query *query, int64_t *left)
{
    if (!query->model || *left < SHORT_ALLOWANCE)
        return solve_unless_futile(deciders, query, left);
    int64_t first = SHORT_ALLOWANCE, second = GLANCE_ALLOWANCE;
    Answer answer = solve_unless_futile(deciders, query, &first);
    bool ran_out = answer == ANSWER_UNKNOWN && first <= 0;
    if (ran_out && has_likely_model(deciders, query, &second))
        answer = ANSWER_POSSIBLE;
    else if (ran_out && *left > SHORT_ALLOWANCE)
        answer = solve_unless_futile(deciders, query, left);
    *left -= SHORT_ALLOWANCE - first + GLANCE_ALLOWANCE - second;
    return answer;
}

static Answer ask_algebra(Deciders *deciders, const Query *query, int64_t allowance)
{
    allowance = (int64_t)wide_min(allowance, deciders->algebra_budget);
    int64_t left = allowance;
    Answer answer = deciders->algebra_budget > 0 ? solve_in_steps(deciders, query, &left) : ANSWER_UNKNOWN;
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
