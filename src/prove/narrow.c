#include "prove/narrow.h"

#include "base/table.h"

static bool is_open_variable(const Narrowing *narrowing, Term term)
{
    return term->kind == TERM_APPLY && !term->count && !term_map_get(&narrowing->substitution.done, term);
}

static void replace(Narrowing *narrowing, Term variable, Term value)
{
    substitution_add(narrowing->terms, &narrowing->substitution, variable, value);
    VEC_PUSH(narrowing->terms->arena, narrowing->replaced, variable);
}

/* Finds a variable that a bound, with its range or with the `bounds` seen so far, leaves one value. */
static void find_pins(Narrowing *narrowing, Table *bounds, Term comparison)
{
    Terms *terms = narrowing->terms;
    Term sum = comparison->kind == TERM_EQ || comparison->kind == TERM_GE ? comparison->args[0] : terms->zero;
    Term variable = term_monomial(sum, 0);
    if (term_size(sum) != 1 || wide_abs(term_coef(sum, 0)) != 1 || !is_open_variable(narrowing, variable))
        return;
    Range *known = table_get(bounds, variable->id).pointer;
    if (!known) {
        known = arena_copy(terms->arena, &variable->range, sizeof(Range));
        table_put(terms->arena, bounds, variable->id, (Word){.pointer = known});
    }
    Wide value = -term_constant(sum) * term_coef(sum, 0);
    if (comparison->kind == TERM_EQ || term_coef(sum, 0) > 0)
        known->lo = wide_max(known->lo, value);
    if (comparison->kind == TERM_EQ || term_coef(sum, 0) < 0)
        known->hi = wide_min(known->hi, value);
    if (known->lo == known->hi)
        replace(narrowing, variable, term_const(terms, known->lo));
}

static void make_positive(Narrowing *narrowing, TermMap *positives, Term variable)
{
    if (!is_open_variable(narrowing, variable) || variable->range.lo >= 1 || variable->range.hi <= 1)
        return;
    Term positive = term_map_get(positives, variable);
    if (!positive) {
        Symbol symbol = *variable->symbol;
        symbol.range.lo = 1;
        positive = term_variable(narrowing->terms, symbol);
        term_map_put(narrowing->terms->arena, positives, variable, positive);
    }
    replace(narrowing, variable, positive);
}

/* Finds the inputs that a comparison shows to be positive, as `x < n` does. */
static void find_positives(Narrowing *narrowing, TermMap *positives, Term comparison)
{
    Term sum = comparison->kind == TERM_GE ? comparison->args[0] : narrowing->terms->zero, only = nullptr;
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
        make_positive(narrowing, positives, term_factor(only, i));
}

/* Finds a variable that a comparison shows to equal another, whose range is no wider. */
static void find_equals(Narrowing *narrowing, Term comparison)
{
    Term sum = comparison->kind == TERM_EQ ? comparison->args[0] : narrowing->terms->zero;
    if (term_size(sum) != 2 || term_constant(sum) || term_coef(sum, 0) != -term_coef(sum, 1))
        return;
    Term kept = term_monomial(sum, 0), dropped = term_monomial(sum, 1);
    if (!is_open_variable(narrowing, kept) || !is_open_variable(narrowing, dropped) ||
        !(kept->traits & TRAITS_VARYING) || !range_within(kept->range, dropped->range))
        return;
    replace(narrowing, dropped, kept);
    term_map_put(narrowing->terms->arena, &narrowing->substitution.done, kept, kept);
}

Narrowing narrowing_implied(const Query *query, TermMap *positives)
{
    Narrowing narrowing = {.terms = query->terms};
    Table bounds = {};
    uint32_t traits = 0;
    VEC_EACH (formula, query->formulas)
        traits |= (*formula)->traits;
    if (!(traits & TRAIT_NONLINEAR))
        return narrowing;
    VEC_EACH (formula, query->formulas)
        for (uint32_t i = 0; i < term_conjunct_count(*formula); i++)
            find_pins(&narrowing, &bounds, term_conjunct(*formula, i));
    VEC_EACH (formula, query->formulas)
        for (uint32_t i = 0; i < term_conjunct_count(*formula); i++) {
            find_positives(&narrowing, positives, term_conjunct(*formula, i));
            find_equals(&narrowing, term_conjunct(*formula, i));
        }
    return narrowing;
}

/* Ids and counters, and the sizes that are factors. */
static void find_likely(Narrowing *narrowing, TermMap *seen, Term term, bool is_factor)
{
    if ((is_factor || (term->traits & TRAITS_VARYING)) && is_open_variable(narrowing, term) && term->symbol->has_likely)
        replace(narrowing, term,
                term_const(narrowing->terms, wide_max(term->range.lo, wide_min(term->symbol->likely, term->range.hi))));
    if (!term->count || term_map_get(seen, term))
        return;
    term_map_put(narrowing->terms->arena, seen, term, term);
    for (uint32_t i = 0; i < term->count; i++)
        find_likely(narrowing, seen, term->args[i], term->kind == TERM_PRODUCT);
}

Narrowing narrowing_likely(const Query *query)
{
    Narrowing narrowing = {.terms = query->terms};
    TermMap seen = {};
    VEC_EACH (formula, query->formulas)
        find_likely(&narrowing, &seen, *formula, false);
    return narrowing;
}

Query narrowing_apply(Narrowing *narrowing, const Query *query)
{
    Query simpler = *query;
    if (!narrowing->replaced.count)
        return simpler;
    simpler.formulas = (TermList){};
    VEC_EACH (formula, query->formulas)
        VEC_PUSH(query->terms->arena, simpler.formulas,
                 term_substitute(query->terms, &narrowing->substitution, *formula));
    return simpler;
}

void narrowing_extend_model(Narrowing *narrowing, Model *model)
{
    VEC_EACH (variable, narrowing->replaced)
        model_bind(model, *variable,
                   model_value(model, term_substitute(narrowing->terms, &narrowing->substitution, *variable)));
}
