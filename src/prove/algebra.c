#include "prove/search.h"

#include <stdlib.h>

enum {
    MOST_DEPTH = 400,
    MOST_GUESSES = 72,
    NODE_COST = 100,
    ROW_COST = 4,
    MOST_SCALED_ROWS = 200,
    BRIEF_ALLOWANCE = 20'000
};

static uint32_t number_of(const Search *search, Term monomial)
{
    const uint32_t *number = term_map_get(&search->numbers, monomial);
    bool present = number && *number < search->monomials.count && search->monomials.items[*number] == monomial;
    return present ? *number : UINT32_MAX;
}

static uint32_t enter(Search *search, Term monomial);

static void add_factoring(Search *search, Term product, Term factor)
{
    Term cofactor = term_divide(search->terms, product, factor).quotient;
    enter(search, factor);
    enter(search, cofactor);
    VEC_PUSH(&search->arena, search->factorings, (Factoring){product, factor, cofactor});
}

static void enter_factors(Search *search, Term product)
{
    Term uniform = search->terms->one;
    for (uint32_t i = 0; i < product->count; i++) {
        if (!i || product->args[i] != product->args[i - 1])
            add_factoring(search, product, product->args[i]);
        if (!(product->args[i]->traits & TRAITS_VARYING))
            uniform = term_mul(search->terms, uniform, product->args[i]);
    }
    if (uniform->kind == TERM_PRODUCT && uniform != product)
        add_factoring(search, product, uniform);
}

static uint32_t enter(Search *search, Term monomial)
{
    uint32_t number = number_of(search, monomial);
    if (number != UINT32_MAX)
        return number;
    number = search->monomials.count;
    term_map_put(&search->arena, &search->numbers, monomial, arena_copy(&search->arena, &number, sizeof number));
    VEC_PUSH(&search->arena, search->monomials, monomial);
    VEC_PUSH(&search->arena, search->ranges, monomial->range);
    if (monomial->kind == TERM_PRODUCT)
        enter_factors(search, monomial);
    return number;
}

static int by_variable(const void *a, const void *b)
{
    return (int)((const Cell *)a)->variable - (int)((const Cell *)b)->variable;
}

static void add_row(Search *search, Term comparison, Reasons reasons)
{
    Term sum = comparison->kind == TERM_FALSE ? term_const(search->terms, -1) : comparison->args[0];
    Row row = {.cells = ARENA_ARRAY(&search->arena, Cell, term_size(sum)),
               .count = term_size(sum),
               .equality = comparison->kind == TERM_EQ,
               .constant = term_constant(sum),
               .reasons = reasons};
    for (uint32_t i = 0; i < row.count; i++)
        row.cells[i] = (Cell){term_coef(sum, i), enter(search, term_monomial(sum, i))};
    qsort(row.cells, row.count, sizeof(Cell), by_variable);
    VEC_PUSH(&search->arena, search->rows, row);
    VEC_PUSH(&search->arena, search->comparisons, comparison);
}

static void assert_formula(Search *search, Term formula, Reasons reasons)
{
    for (uint32_t i = 0; i < term_conjunct_count(formula); i++) {
        Term part = term_conjunct(formula, i);
        if (part->kind == TERM_OR || part->kind == TERM_NE)
            VEC_PUSH(&search->arena, search->disjunctions, (Claim){part, reasons, false});
        else
            add_row(search, part, reasons);
    }
}

bool search_knows(const Search *search, Term comparison)
{
    VEC_EACH (known, search->comparisons)
        if (*known == comparison)
            return true;
    return false;
}

/* Bounds products by scaling the rows from `first_row` on, which spares the search finding each such bound alone. */
static void scale_rows(Search *search, uint32_t first_row)
{
    for (uint32_t i = first_row;
         i < search->rows.count && search->factorings.count && search->rows.count < MOST_SCALED_ROWS; i++) {
        TermList scaled = {};
        lemma_scale(search, search->comparisons.items[i], &scaled);
        lemma_divide(search, search->comparisons.items[i], &scaled);
        VEC_EACH (formula, scaled)
            if (((*formula)->kind == TERM_GE || (*formula)->kind == TERM_EQ) && !search_knows(search, *formula))
                add_row(search, *formula, search->rows.items[i].reasons);
    }
}

static void assume(Search *search, Term formula, Reasons reasons)
{
    uint32_t defined = search->monomials.count;
    assert_formula(search, formula, reasons);
    for (; defined < search->monomials.count; defined++) {
        Term definition = lemma_definition(search, search->monomials.items[defined]);
        if (definition)
            assert_formula(search, definition, 0);
    }
}

static Answer explore(Search *search);
static Answer split(Search *search, Claim claim);

static Answer explore_with(Search *search, Term formula, Reasons reasons)
{
    uint32_t monomials = search->monomials.count, rows = search->rows.count;
    uint32_t disjunctions = search->disjunctions.count, factorings = search->factorings.count;
    uint32_t digested = search->digested;
    search->depth++;
    bool splits = formula->kind == TERM_NE && !search->is_shallow;
    if (!splits)
        assume(search, formula, reasons);
    scale_rows(search, rows);
    Answer answer = splits ? split(search, (Claim){formula, reasons, false}) : explore(search);
    search->depth--;
    search->monomials.count = search->ranges.count = monomials;
    search->rows.count = search->comparisons.count = rows;
    search->disjunctions.count = disjunctions;
    search->factorings.count = factorings;
    search->digested = digested;
    return answer;
}

/* Tries each case of the claim. A conflict that does not rest on the case closes them all. */
static Answer split(Search *search, Claim claim)
{
    Terms *terms = search->terms;
    Term formula = claim.formula, signs[2];
    if (formula->kind != TERM_OR && formula->kind != TERM_NE)
        return explore_with(search, formula, claim.reasons);
    const Term *cases = formula->args;
    uint32_t count = formula->count;
    if (formula->kind == TERM_NE) {
        signs[0] = term_lt(terms, formula->args[0], terms->zero);
        signs[1] = term_lt(terms, terms->zero, formula->args[0]);
        cases = signs;
        count = 2;
    }
    bool has_own_bit = search->depth < 63;
    Reasons decision = (Reasons)1 << (has_own_bit ? search->depth : 63), conflict = claim.reasons;
    Answer result = ANSWER_IMPOSSIBLE;
    /* Conjunctions come first, since a lemma's case of equality is the likeliest to have a model. */
    for (uint32_t turn = 0; turn < 2 * count; turn++) {
        if ((cases[turn % count]->kind == TERM_AND) != (turn < count))
            continue;
        Answer answer = explore_with(search, cases[turn % count], decision);
        if (answer == ANSWER_POSSIBLE || (answer == ANSWER_IMPOSSIBLE && !(search->conflict & decision)))
            return answer;
        if (answer == ANSWER_UNKNOWN && (!search->wants_model || *search->budget < 0))
            return answer;
        if (answer == ANSWER_UNKNOWN)
            result = answer;
        conflict |= search->conflict & ~(has_own_bit ? decision : 0);
    }
    search->conflict = conflict;
    return result;
}

/* `listed` gets the claim's place among the disjunctions, if it has one. */
static Claim broken_claim(Search *search, Model *model, uint32_t *listed)
{
    Term lemma = lemma_for_functions(search, model);
    Term digits = lemma_for_digits(search, model, TERM_EQ);
    if (digits)
        return (Claim){.formula = digits};
    for (uint32_t i = 0; i < search->disjunctions.count; i++) {
        Claim claim = search->disjunctions.items[i];
        if (!claim.is_split && !model_value(model, claim.formula)) {
            *listed = i;
            return claim;
        }
    }
    if (!lemma)
        lemma = lemma_for_products(search, model);
    return (Claim){.formula = lemma ? lemma : lemma_for_digits(search, model, TERM_GE)};
}

/* Whether the rows without products rule the comparison out. Products only make such a system slow to solve. */
static bool linear_rows_refute(Search *search, Term comparison)
{
    if (!comparison || comparison->kind != TERM_GE || (comparison->traits & TRAIT_NONLINEAR))
        return false;
    for (uint32_t i = 0; i < term_size(comparison->args[0]); i++)
        if (number_of(search, term_monomial(comparison->args[0], i)) == UINT32_MAX)
            return false;
    Arena scratch = {};
    VEC(Row) rows = {};
    add_row(search, comparison, 0);
    for (uint32_t i = 0; i < search->rows.count; i++)
        if (!(search->comparisons.items[i]->traits & TRAIT_NONLINEAR))
            VEC_PUSH(&scratch, rows, search->rows.items[i]);
    search->comparisons.count = --search->rows.count;
    int64_t allowance = (int64_t)wide_min(*search->budget, BRIEF_ALLOWANCE), left = allowance;
    Answer answer = linear_solve(
        &scratch, (LinearSystem){rows.items, rows.count, search->ranges.items, search->monomials.count},
        &(const Reduction *){nullptr}, &left, ARENA_ARRAY(&scratch, Wide, search->monomials.count), &search->conflict);
    *search->budget -= allowance - left;
    arena_free(&scratch);
    return answer == ANSWER_IMPOSSIBLE;
}

/* What follows from a new equality's digits with no case left open, or nothing. */
static Claim forced_digits(Search *search)
{
    for (; search->digested < search->rows.count; search->digested++) {
        Term equality = search->comparisons.items[search->digested];
        DigitRule rule;
        for (uint32_t number = 0; equality->kind == TERM_EQ && (equality->traits & TRAIT_NONLINEAR) &&
                                  lemma_digit_rule(search, equality, number, &rule);
             number++) {
            Reasons reasons = search->rows.items[search->digested].reasons;
            size_t closed = 0;
            search->is_shallow = true;
            for (; closed < COUNT_OF(rule.otherwise) &&
                   (linear_rows_refute(search, rule.briefly[closed]) ||
                    explore_with(search, rule.otherwise[closed], 0) == ANSWER_IMPOSSIBLE);
                 closed++)
                reasons |= search->conflict;
            search->is_shallow = false;
            if (closed == COUNT_OF(rule.otherwise)) {
                search->digested++;
                return (Claim){rule.follows, reasons, false};
            }
        }
    }
    return (Claim){};
}

static Answer accept(Search *search, const Model *model)
{
    if (model->overflowed)
        return ANSWER_UNKNOWN;
    for (uint32_t i = 0; search->found && i < model->bindings.count; i++)
        model_bind(search->found, model->bindings.items[i].point, model->bindings.items[i].value);
    return ANSWER_POSSIBLE;
}

static Answer explore_in(Search *search, Arena *scratch)
{
    Wide *values = ARENA_ARRAY(scratch, Wide, search->monomials.count);
    LinearSystem system = {search->rows.items, search->rows.count, search->ranges.items, search->monomials.count};
    Answer answer = linear_solve(scratch, system, &search->reduction, search->budget, values, &search->conflict);
    Claim claim = {};
    bool guessed = false;
    uint32_t listed = UINT32_MAX;
    if (answer == ANSWER_POSSIBLE && search->is_shallow)
        answer = ANSWER_UNKNOWN;
    if (answer == ANSWER_POSSIBLE)
        claim = forced_digits(search);
    if (answer == ANSWER_POSSIBLE && !claim.formula) {
        Model model = {.terms = search->terms, .arena = scratch};
        for (uint32_t i = 0; i < search->monomials.count; i++) {
            Term monomial = search->monomials.items[i];
            if (monomial->count)
                model_set(&model, monomial, values[i]);
            else
                model_bind(&model, monomial, values[i]);
        }
        claim = broken_claim(search, &model, &listed);
        guessed = !claim.formula;
        if (guessed)
            claim.formula = lemma_by_guess(search, &model);
        if (!claim.formula)
            answer = accept(search, &model);
    }
    if (!claim.formula)
        return answer;
    if (guessed && (!search->wants_model || search->guesses >= MOST_GUESSES))
        return ANSWER_UNKNOWN;
    search->guesses += guessed;
    if (listed != UINT32_MAX)
        search->disjunctions.items[listed].is_split = true;
    answer = split(search, claim);
    if (listed != UINT32_MAX)
        search->disjunctions.items[listed].is_split = false;
    search->guesses -= guessed;
    return answer;
}

static Answer explore(Search *search)
{
    /* The solver does not charge for the rows that a reduction covers, but the lemmas still read them. */
    uint32_t carried_rows = search->reduction ? search->rows.count : 0;
    *search->budget -= NODE_COST + search->monomials.count + search->disjunctions.count + ROW_COST * carried_rows;
    if (*search->budget < 0 || search->depth > MOST_DEPTH)
        return ANSWER_UNKNOWN;
    Arena scratch = {};
    const Reduction *outer = search->reduction;
    Answer answer = explore_in(search, &scratch);
    search->reduction = outer;
    arena_free(&scratch);
    return answer;
}

Answer algebra_solve(const Query *query, int64_t *budget)
{
    Search search = {
        .terms = query->terms, .wants_model = query->model, .found = query->model, .is_shallow = query->is_shallow};
    search.budget = budget;
    VEC_EACH (formula, query->formulas)
        assume(&search, *formula, 0);
    TermList rounded = {};
    lemma_round(&search, &rounded);
    VEC_EACH (bound, rounded)
        if ((*bound)->kind == TERM_GE && !search_knows(&search, *bound))
            assume(&search, *bound, 0);
    scale_rows(&search, 0);
    Answer answer = explore(&search);
    arena_free(&search.arena);
    return query->terms->overflowed ? ANSWER_UNKNOWN : answer;
}
