/* What the linear system does not know: division, choice, products, functions and bits. */
#include "prove/search.h"

#include <stdlib.h>

static Term quotient_definition(Terms *terms, Term quotient)
{
    Term a = quotient->args[0], b = quotient->args[1], positive = term_lt(terms, terms->zero, b);
    Term rest = term_sub(terms, a, term_mul(terms, b, quotient));
    Term divides = term_and(terms, term_nonnegative(terms, rest), term_lt(terms, rest, b));
    if (!term_is_const(b) && a->range.lo >= 0)
        divides = term_and(terms, divides, term_le(terms, quotient, a));
    return term_ite(terms, positive, divides, term_is_zero(terms, quotient));
}

/* x / (a * b) is (x / a) / b, for the two quotients that are next to each other in a chain of divisors. */
static Term nested_quotients(Search *search, Term quotient)
{
    Terms *terms = search->terms;
    Term all = terms->truth;
    for (const Term *other = search->monomials.items; *other != quotient && !term_is_const(quotient->args[1]);
         other++) {
        if ((*other)->kind != TERM_DIV || (*other)->args[0] != quotient->args[0] || term_is_const((*other)->args[1]))
            continue;
        for (int flip = 0; flip < 2; flip++) {
            Term inner = flip ? *other : quotient, outer = flip ? quotient : *other;
            Division ratio = term_divide(terms, outer->args[1], inner->args[1]);
            if (ratio.rest != terms->zero || term_size(ratio.quotient) > 1 || ratio.quotient->traits & TRAIT_NONLINEAR)
                continue;
            Term positive = term_and(terms, term_lt(terms, terms->zero, inner->args[1]),
                                     term_lt(terms, terms->zero, ratio.quotient));
            all =
                term_and(terms, all,
                         term_implies(terms, positive, term_eq(terms, outer, term_div(terms, inner, ratio.quotient))));
        }
    }
    return all;
}

static Term remainder_definition(Terms *terms, Term rest)
{
    Term a = rest->args[0], b = rest->args[1];
    Term divides = term_eq(terms, a, term_add(terms, rest, term_mul(terms, b, term_div(terms, a, b))));
    return b->range.lo >= 1 ? term_and(terms, divides, term_lt(terms, rest, b)) : divides;
}

static Term bitwise_bounds(Terms *terms, Term atom)
{
    Term a = atom->args[0], b = atom->args[1], nonnegative = term_nonnegative(terms, atom);
    if (atom->kind == TERM_BITXOR)
        return term_implies(terms, term_and(terms, term_nonnegative(terms, a), term_nonnegative(terms, b)),
                            term_and(terms, nonnegative, term_le(terms, atom, term_add(terms, a, b))));
    return term_and(
        terms, term_implies(terms, term_nonnegative(terms, a), term_and(terms, nonnegative, term_le(terms, atom, a))),
        term_implies(terms, term_nonnegative(terms, b), term_and(terms, nonnegative, term_le(terms, atom, b))));
}

/* Where the choice is a minimum or a maximum, the bounds that hold on both sides. */
static Term extremum_bounds(Terms *terms, Term choice)
{
    Term condition = choice->args[0], a = choice->args[1], b = choice->args[2];
    if (condition->kind != TERM_GE)
        return terms->truth;
    Term gap = term_sub(terms, a, b);
    if (condition == term_nonnegative(terms, gap) || condition == term_lt(terms, terms->zero, gap))
        return term_and(terms, term_le(terms, a, choice), term_le(terms, b, choice));
    if (condition == term_le(terms, gap, terms->zero) || condition == term_lt(terms, gap, terms->zero))
        return term_and(terms, term_le(terms, choice, a), term_le(terms, choice, b));
    return terms->truth;
}

/* term_eq would open the choice, and so say nothing of its variable. */
static Term choice_is(Terms *terms, Term choice, Term side)
{
    return term_is_zero_as_written(terms, term_sub(terms, choice, side));
}

static Term choice_definition(Terms *terms, Term choice)
{
    Term condition = choice->args[0];
    Term cases[] = {term_and(terms, condition, choice_is(terms, choice, choice->args[1])),
                    term_and(terms, term_not(terms, condition), choice_is(terms, choice, choice->args[2]))};
    return term_and(terms, term_any(terms, cases, 2), extremum_bounds(terms, choice));
}

Term lemma_definition(Search *search, Term monomial)
{
    Terms *terms = search->terms;
    switch (monomial->kind) {
    case TERM_DIV: return term_and(terms, quotient_definition(terms, monomial), nested_quotients(search, monomial));
    case TERM_MOD: return remainder_definition(terms, monomial);
    case TERM_ITE: return choice_definition(terms, monomial);
    case TERM_BITAND:
    case TERM_BITXOR: return bitwise_bounds(terms, monomial);
    default: return nullptr;
    }
}

/* Digits. A sum is stride * digit + rest; the digit is 0, or else the first part is at least a stride from 0. */

typedef struct {
    Term stride, digit, product;
} Stride;

typedef VEC(Stride) Strides;

static Term varying_part(Terms *terms, Term monomial)
{
    Term part = terms->one;
    for (uint32_t i = 0; i < term_degree(monomial); i++)
        if (term_factor(monomial, i)->traits & TRAITS_VARYING)
            part = term_mul(terms, part, term_factor(monomial, i));
    return part;
}

/* The uniform polynomial by which `sum` multiplies `part`. */
static Term coefficient_of(Terms *terms, Term sum, Term part)
{
    Term coefficient = terms->zero;
    for (uint32_t i = 0; i < term_size(sum); i++) {
        Term monomial = term_monomial(sum, i);
        if (varying_part(terms, monomial) == part)
            coefficient = term_add_scaled(terms, coefficient, term_coef(sum, i),
                                          part == terms->one ? monomial : term_divide(terms, monomial, part).quotient);
    }
    return coefficient;
}

static Term primitive_part(Terms *terms, Term sum)
{
    sum = term_shrink(terms, sum, wide_gcd(term_content(sum), term_constant(sum)));
    return term_coef(sum, term_size(sum) - 1) < 0 ? term_scale(terms, sum, -1) : sum;
}

static void add_stride(Search *search, Strides *strides, Term sum, Term stride)
{
    Terms *terms = search->terms;
    VEC_EACH (known, *strides)
        if (known->stride == stride)
            return;
    Term digit = term_divide(terms, sum, stride).quotient;
    if (term_is_const(digit))
        return;
    digit = primitive_part(terms, digit);
    VEC_PUSH(&search->arena, *strides, (Stride){stride, digit, term_mul(terms, stride, digit)});
}

/* The innermost stride, which leaves the least in the rest, comes first. */
static int by_coverage(const void *left, const void *right)
{
    const Stride *a = left, *b = right;
    if (term_size(a->product) != term_size(b->product))
        return term_size(a->product) > term_size(b->product) ? -1 : 1;
    if (term_degree(a->stride) != term_degree(b->stride))
        return term_degree(a->stride) > term_degree(b->stride) ? -1 : 1;
    return a->stride->id < b->stride->id ? -1 : 1;
}

static const Strides *strides_of(Search *search, Term sum)
{
    const Strides *cached = term_map_get(&search->strides, sum);
    if (cached)
        return cached;
    Terms *terms = search->terms;
    Strides *strides = ARENA_NEW(&search->arena, Strides);
    for (uint32_t i = 0; i < term_size(sum); i++) {
        Term monomial = term_monomial(sum, i);
        if (monomial->kind != TERM_PRODUCT)
            continue;
        *search->budget -= term_size(sum);
        Term part = varying_part(terms, monomial), coefficient = coefficient_of(terms, sum, part);
        if (part != terms->one && !term_is_const(coefficient))
            add_stride(search, strides, sum, primitive_part(terms, coefficient));
        for (uint32_t j = 0; j < monomial->count; j++)
            if (!(monomial->args[j]->traits & TRAITS_VARYING) || part == monomial)
                add_stride(search, strides, sum, monomial->args[j]);
    }
    if (strides->count)
        qsort(strides->items, strides->count, sizeof(Stride), by_coverage);
    term_map_put(&search->arena, &search->strides, sum, strides);
    return strides;
}

static int sign_of(Wide value)
{
    return (value > 0) - (value < 0);
}

/* Whether `product` is a value that a * b could not have, by signs and by being at least `a` in size. */
static bool is_too_small(Wide a, Wide b, Wide product)
{
    if (!a || !b)
        return product != 0;
    return product * sign_of(a) * sign_of(b) < wide_abs(a);
}

/* The cases of `digit` by sign, each with what follows for stride * digit where the stride is positive. */
static DigitRule digit_rule(Terms *terms, Term stride, Term digit)
{
    DigitRule rule = {{term_le(terms, stride, terms->zero)},
                      term_and(terms, term_is_zero(terms, digit), term_is_zero(terms, term_mul(terms, stride, digit))),
                      {nullptr}};
    for (int side = 0; side < 2; side++) {
        Term excess = term_plus(terms, term_scale(terms, digit, side ? -1 : 1), -1);
        excess = term_shrink(terms, excess, term_content(excess));
        rule.otherwise[1 + side] =
            term_and(terms, term_nonnegative(terms, excess), term_nonnegative(terms, term_mul(terms, stride, excess)));
    }
    return rule;
}

static Term digit_cases(Terms *terms, Term stride, int sign, Term digit)
{
    if (!sign)
        return term_or(terms, term_ne(terms, stride, terms->zero), term_is_zero(terms, term_mul(terms, stride, digit)));
    DigitRule rule = digit_rule(terms, term_scale(terms, stride, sign), digit);
    return term_any(terms, (Term[]){rule.follows, rule.otherwise[0], rule.otherwise[1], rule.otherwise[2]}, 4);
}

/* A lone product in an equality is a quotient's definition, which has nothing to split. */
static bool is_lone(Stride stride)
{
    return term_size(stride.digit) == 1 && !term_constant(stride.digit);
}

/* Whether the equality is a multiple of one that is known, or has been split already. */
static bool is_explained(const Search *search, const Strides *strides)
{
    VEC_EACH (stride, *strides)
        if (!is_lone(*stride) && search_knows(search, term_is_zero(search->terms, stride->digit)))
            return true;
    return false;
}

bool lemma_digit_rule(Search *search, Term equality, uint32_t number, DigitRule *rule)
{
    Terms *terms = search->terms;
    Term sum = equality->args[0];
    const Strides *strides = strides_of(search, sum);
    if (is_explained(search, strides))
        return false;
    VEC_EACH (stride, *strides) {
        if (is_lone(*stride) || number--)
            continue;
        Division parts = term_divide(terms, sum, stride->stride);
        Term rest = parts.rest;
        Wide times = term_coef(parts.quotient, 0) / term_coef(stride->digit, 0);
        *rule = digit_rule(terms, stride->stride, stride->digit);
        rule->follows = term_and(terms, term_is_zero(terms, stride->digit), term_is_zero(terms, rest));
        /* The equality is times * stride * digit + rest = 0. */
        Term step = term_scale(terms, stride->stride, wide_abs(times));
        rule->briefly[times > 0 ? 1 : 2] = term_le(terms, rest, term_scale(terms, step, -1));
        rule->briefly[times > 0 ? 2 : 1] = term_le(terms, step, rest);
        return true;
    }
    return false;
}

static Term if_broken(Model *model, Term lemma)
{
    return model_value(model, lemma) ? nullptr : lemma;
}

static Term digit_lemma(Search *search, Model *model, Stride stride)
{
    Wide size = model_value(model, stride.stride), digit = model_value(model, stride.digit);
    Wide content = term_content(stride.digit), product = model_value(model, stride.product);
    if (content == 1 && !is_too_small(size, digit, product))
        return nullptr;
    return if_broken(model, digit_cases(search->terms, stride.stride, sign_of(size), stride.digit));
}

Term lemma_for_digits(Search *search, Model *model, TermKind relation)
{
    for (uint32_t i = 0; search->factorings.count && i < search->comparisons.count; i++) {
        Term comparison = search->comparisons.items[i];
        if (comparison->kind != relation || !(comparison->traits & TRAIT_NONLINEAR))
            continue;
        const Strides *strides = strides_of(search, comparison->args[0]);
        if (relation == TERM_EQ && is_explained(search, strides))
            continue;
        VEC_EACH (stride, *strides) {
            if (relation == TERM_EQ && is_lone(*stride))
                continue;
            Term lemma = digit_lemma(search, model, *stride);
            if (lemma)
                return lemma;
        }
    }
    return nullptr;
}

/* Products */

static const Factoring *find_factoring(const Search *search, Term factor, Term cofactor)
{
    VEC_EACH (factoring, search->factorings)
        if (factoring->cofactor == cofactor && factoring->factor == factor)
            return factoring;
    return nullptr;
}

/* The value of factor * sum, if each of its products is a variable. With no model, only whether they are. */
static bool scaled_value(const Search *search, Model *model, Term factor, Term sum, Wide *value)
{
    *value = model ? wide_mul(model_value(model, factor), term_constant(sum)) : 0;
    for (uint32_t i = 0; i < term_size(sum); i++) {
        const Factoring *match = find_factoring(search, factor, term_monomial(sum, i));
        if (!match)
            return false;
        if (model)
            *value = wide_clamp(*value + wide_mul(term_coef(sum, i), model_value(model, match->product)));
    }
    return true;
}

/* Two threads of one group share its id, which cancels from the gap between their offsets but stays in their bounds.
 * A bound still holds without such a part, if that only tightens it. */
static Term without_group_parts(Terms *terms, Term sum)
{
    Wide coefs[term_size(sum) + 1];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < term_size(sum); i++) {
        Term monomial = term_monomial(sum, i);
        bool is_needless = (monomial->traits & TRAITS_VARYING) == TRAIT_GROUP &&
                           range_scale(monomial->range, term_coef(sum, i)).hi == 0;
        coefs[i] = is_needless ? 0 : term_coef(sum, i);
        kept += !is_needless;
    }
    return kept > 1 && kept < term_size(sum) ? term_with_coefs(terms, sum, coefs, term_constant(sum)) : sum;
}

static void scale_sum(Search *search, Term sum, bool is_equality, TermList *scaled)
{
    Terms *terms = search->terms;
    VEC_EACH (factoring, search->factorings) {
        Wide value;
        if (factoring->cofactor == term_monomial(sum, term_size(sum) - 1) &&
            (is_equality || factoring->factor->range.lo >= 0) && !(factoring->factor->traits & TRAITS_VARYING) &&
            scaled_value(search, nullptr, factoring->factor, sum, &value))
            VEC_PUSH(&search->arena, *scaled,
                     (is_equality ? term_is_zero : term_nonnegative)(terms, term_mul(terms, factoring->factor, sum)));
    }
}

void lemma_scale(Search *search, Term comparison, TermList *scaled)
{
    bool is_equality = comparison->kind == TERM_EQ;
    if (comparison->kind != TERM_GE && (!is_equality || term_size(comparison->args[0]) != 2))
        return;
    Term sum = comparison->args[0];
    uint32_t before = scaled->count;
    scale_sum(search, sum, is_equality, scaled);
    Term part = is_equality || scaled->count > before ? sum : without_group_parts(search->terms, sum);
    if (part != sum)
        scale_sum(search, part, false, scaled);
}

void lemma_divide(Search *search, Term comparison, TermList *bounds)
{
    Terms *terms = search->terms;
    for (uint32_t i = 0;
         comparison->kind == TERM_GE && (comparison->traits & TRAIT_NONLINEAR) && i < search->monomials.count; i++) {
        Term quotient = search->monomials.items[i];
        if (quotient->kind != TERM_DIV || term_is_const(quotient->args[1]) || quotient->args[1]->range.lo < 1 ||
            (quotient->args[0]->symbols & ~comparison->symbols) || (quotient->args[1]->symbols & ~comparison->symbols))
            continue;
        Term end = term_plus(terms, term_add(terms, comparison->args[0], quotient->args[0]), 1);
        Division parts = end->traits & TRAITS_VARYING ? (Division){terms->zero, terms->one}
                                                      : term_divide(terms, end, quotient->args[1]);
        if (parts.rest->range.hi <= 0)
            VEC_PUSH(&search->arena, *bounds, term_lt(terms, quotient, parts.quotient));
    }
}

/* A number that the monomial is a multiple of, by `remainders` that are 0. */
static Wide known_factor(TermList remainders, Term monomial)
{
    Wide known = 1;
    VEC_EACH (rest, remainders)
        for (uint32_t i = 0; i < term_degree(monomial); i++)
            if ((*rest)->args[0] == term_factor(monomial, i) && term_is_const((*rest)->args[1]))
                known = wide_max(known, (*rest)->args[1]->value);
    return known;
}

/* From sum >= 0, for a sum with known multiples in it. Other parts with few values are taken at their largest. */
static Term rounded_bound(Terms *terms, Term sum, TermList remainders)
{
    enum { FEW_VALUES = 1024 };
    Wide unit = 0, most = term_constant(sum), coefs[term_size(sum) + 1];
    bool has_multiple = false;
    for (uint32_t i = 0; i < term_size(sum); i++) {
        Term monomial = term_monomial(sum, i);
        Wide factor = known_factor(remainders, monomial);
        bool has_few = factor == 1 && monomial->range.hi - monomial->range.lo <= FEW_VALUES;
        has_multiple |= factor > 1;
        coefs[i] = has_few ? 0 : term_coef(sum, i);
        most = wide_clamp(most + (has_few ? range_scale(monomial->range, term_coef(sum, i)).hi : 0));
        if (wide_is_huge(wide_mul(coefs[i], factor)))
            return terms->truth;
        unit = wide_gcd(unit, coefs[i] * factor);
    }
    if (!has_multiple || wide_is_huge(most) || !wide_mod(most, unit))
        return terms->truth;
    return term_nonnegative(terms, term_with_coefs(terms, sum, coefs, most - wide_mod(most, unit)));
}

/* From sum >= 0, with each multiple of a variable written as that variable times their quotient. */
static Term factored_bound(Terms *terms, Term sum, TermList remainders)
{
    Term factored = sum;
    for (uint32_t i = 0; i < remainders.count && (sum->traits & TRAIT_NONLINEAR); i++) {
        Term multiple = remainders.items[i]->args[0], of = remainders.items[i]->args[1];
        if (term_is_const(of))
            continue;
        Division parts = term_divide(terms, factored, multiple);
        Term product = term_mul(terms, of, term_div(terms, multiple, of));
        factored = term_add(terms, term_mul(terms, product, parts.quotient), parts.rest);
    }
    return factored == sum ? terms->truth : term_nonnegative(terms, factored);
}

static TermList zero_remainders(Search *search)
{
    TermList remainders = {};
    VEC_EACH (comparison, search->comparisons) {
        if ((*comparison)->kind != TERM_GE || term_size((*comparison)->args[0]) != 1)
            continue;
        Term rest = term_monomial((*comparison)->args[0], 0);
        if (rest->kind == TERM_MOD && rest->args[0]->kind == TERM_APPLY && rest->args[1]->range.lo >= 1 &&
            *comparison == term_is_zero(search->terms, rest))
            VEC_PUSH(&search->arena, remainders, rest);
    }
    return remainders;
}

void lemma_round(Search *search, TermList *rounded)
{
    TermList remainders = zero_remainders(search);
    for (uint32_t i = 0; i < search->comparisons.count && remainders.count; i++) {
        Term comparison = search->comparisons.items[i];
        if (comparison->kind != TERM_GE)
            continue;
        VEC_PUSH(&search->arena, *rounded, rounded_bound(search->terms, comparison->args[0], remainders));
        VEC_PUSH(&search->arena, *rounded, factored_bound(search->terms, comparison->args[0], remainders));
    }
    for (uint32_t i = 0; i < search->monomials.count && remainders.count; i++) {
        Term product = search->monomials.items[i];
        Wide factor = term_degree(product) > 1 ? known_factor(remainders, product) : 1;
        if (factor > 1)
            VEC_PUSH(&search->arena, *rounded,
                     term_is_zero(search->terms, term_mod_by(search->terms, product, factor)));
    }
}

/* A comparison that is known stays true when it is multiplied by a factor. */
static Term scaled_comparison(Search *search, Model *model, Term comparison)
{
    Terms *terms = search->terms;
    VEC_EACH (factoring, search->factorings) {
        Wide value;
        Term sum = comparison->args[0];
        if (factoring->cofactor != term_monomial(sum, 0))
            continue;

        if (!scaled_value(search, model, factoring->factor, sum, &value))
            continue;
        int sign =
            model_value(model, factoring->factor) < 0 || (value > 0 && !model_value(model, factoring->factor)) ? -1 : 1;
        if (comparison->kind == TERM_EQ ? !value : value * sign >= 0)
            continue;
        Term factor = term_scale(terms, factoring->factor, sign), product = term_mul(terms, factor, sum);
        if (comparison->kind == TERM_EQ)
            return term_implies(terms, comparison, term_is_zero(terms, product));
        return term_implies(terms, term_and(terms, comparison, term_nonnegative(terms, factor)),
                            term_nonnegative(terms, product));
    }
    return nullptr;
}

static bool is_consistent(Model *model, Term monomial)
{
    return model_value(model, monomial) == model_derive(model, monomial);
}

static bool products_are_consistent(const Search *search, Model *model)
{
    VEC_EACH (factoring, search->factorings)
        if (!is_consistent(model, factoring->product))
            return false;
    return true;
}

/* Two products with one factor are in the order of their cofactors. */
static Term ordered_products(Search *search, Model *model, bool only_equal)
{
    Terms *terms = search->terms;
    VEC_EACH (a, search->factorings) {
        *search->budget -= search->factorings.count / 8;
        for (const Factoring *b = search->factorings.items; b < a && !(a->factor->traits & TRAITS_VARYING); b++) {
            if (a->factor != b->factor || a->cofactor->traits != b->cofactor->traits ||
                a->cofactor->kind != b->cofactor->kind || !(a->cofactor->traits & TRAITS_VARYING))
                continue;
            Wide size = model_value(model, a->factor);
            if (only_equal && model_value(model, a->cofactor) != model_value(model, b->cofactor))
                continue;
            if (is_too_small(size, model_value(model, a->cofactor) - model_value(model, b->cofactor),
                             model_value(model, a->product) - model_value(model, b->product))) {
                Term lemma = digit_cases(terms, a->factor, sign_of(size), term_sub(terms, a->cofactor, b->cofactor));
                if (if_broken(model, lemma))
                    return lemma;
            }
        }
    }
    return nullptr;
}

Term lemma_for_products(Search *search, Model *model)
{
    if (products_are_consistent(search, model))
        return nullptr;
    VEC_EACH (comparison, search->comparisons) {
        *search->budget -= search->factorings.count / 8;
        Term lemma = (*comparison)->count ? scaled_comparison(search, model, *comparison) : nullptr;
        if (lemma && if_broken(model, lemma))
            return lemma;
    }
    Term congruent = ordered_products(search, model, true);
    if (congruent)
        return congruent;
    VEC_EACH (factoring, search->factorings) {
        Wide size = model_value(model, factoring->factor);
        if (!is_too_small(size, model_value(model, factoring->cofactor), model_value(model, factoring->product)))
            continue;
        Term lemma = digit_cases(search->terms, factoring->factor, sign_of(size), factoring->cofactor);
        if (if_broken(model, lemma))
            return lemma;
    }
    return ordered_products(search, model, false);
}

/* Functions */

static Term congruence(Terms *terms, Term a, Term b)
{
    Term cases[a->count + 1];
    for (uint32_t i = 0; i < a->count; i++)
        cases[i] = term_ne(terms, a->args[i], b->args[i]);
    cases[a->count] = term_eq(terms, a, b);
    return term_any(terms, cases, a->count + 1);
}

static int by_id(const void *a, const void *b)
{
    return (int)(*(const Term *)a)->id - (int)(*(const Term *)b)->id;
}

/* An application of the same symbol as `application`, with the same point in the model but another value. */
static Term rival_of(Search *search, Model *model, Term application, Term point)
{
    Applications all = {};
    VEC_EACH (monomial, search->monomials)
        term_find_applications(model->arena, &all, *monomial);
    VEC_EACH (other, all.found)
        if ((*other)->symbol == application->symbol && model_point(model, *other) == point &&
            model_value(model, *other) != model_value(model, application))
            return *other;
    return point;
}

/* Exclusive or is one to one in each operand and undoes itself, and like the other bitwise atoms it is a function. */
static Term bitwise_pairs(Search *search, Model *model, Term a)
{
    Terms *terms = search->terms;
    for (const Term *b = search->monomials.items; *b != a; b++) {
        if ((*b)->kind != a->kind)
            continue;
        for (uint32_t flip = 0; flip < a->count; flip++) {
            Term same[] = {term_eq(terms, a, *b), term_eq(terms, a->args[0], (*b)->args[flip]),
                           a->count == 2 ? term_eq(terms, a->args[1], (*b)->args[1 - flip]) : terms->truth};
            for (uint32_t goal = 0; goal < (a->kind == TERM_BITXOR ? 3 : 1); goal++) {
                Term lemma =
                    term_implies(terms, term_and(terms, same[(goal + 1) % 3], same[(goal + 2) % 3]), same[goal]);
                if (if_broken(model, lemma))
                    return lemma;
            }
            for (uint32_t own = 0; a->kind == TERM_BITXOR && own < 2; own++) {
                Term undone = term_and(terms, term_eq(terms, a->args[own], (*b)->args[flip]),
                                       term_eq(terms, a, (*b)->args[!flip]));
                Term mirrored =
                    term_and(terms, term_eq(terms, a->args[own], (*b)->args[flip]), term_eq(terms, *b, a->args[!own]));
                if (if_broken(model, term_eq(terms, undone, mirrored)))
                    return term_eq(terms, undone, mirrored);
            }
        }
    }
    return nullptr;
}

/* Equal dividends have equal quotients and remainders, which their products alone show only after many cases. */
static Term division_pairs(Search *search, Model *model, Term a)
{
    for (const Term *b = search->monomials.items; *b != a; b++)
        if ((*b)->kind == a->kind && (*b)->args[1] == a->args[1] && model_value(model, *b) != model_value(model, a) &&
            model_value(model, (*b)->args[0]) == model_value(model, a->args[0]))
            return congruence(search->terms, a, *b);
    return nullptr;
}

/* This also binds the points of the applications that are variables, so it comes before any other evaluation. */
Term lemma_for_functions(Search *search, Model *model)
{
    Term applications[search->monomials.count + 1], lemma = nullptr;
    uint32_t count = 0;
    VEC_EACH (monomial, search->monomials)
        if ((*monomial)->kind == TERM_APPLY && (*monomial)->count)
            applications[count++] = *monomial;
    qsort((void *)applications, count, sizeof(Term), by_id);
    for (uint32_t i = 0; i < count; i++) {
        Term point = model_point(model, applications[i]);
        Wide value = model_value(model, applications[i]);
        if (point == applications[i])
            VEC_PUSH(model->arena, model->bindings, (Binding){point, value});
        model_bind(model, point, value);
        if (!lemma && model_value(model, point) != value)
            lemma = congruence(search->terms, applications[i], rival_of(search, model, applications[i], point));
    }
    for (uint32_t i = 0; !lemma && i < search->monomials.count; i++) {
        Term atom = search->monomials.items[i];
        if (atom->kind >= TERM_POW2)
            lemma = bitwise_pairs(search, model, atom);
        else if ((atom->kind == TERM_DIV || atom->kind == TERM_MOD) && !term_is_const(atom->args[1]))
            lemma = division_pairs(search, model, atom);
    }
    return lemma;
}

/* Guesses */

/* Uniform operands with few values make the best guesses. */
static bool is_better_guess(Term a, Term b)
{
    if (!b || term_is_const(a) || term_is_const(b))
        return !term_is_const(a);
    if (!(a->traits & TRAITS_VARYING) != !(b->traits & TRAITS_VARYING))
        return !(a->traits & TRAITS_VARYING);
    return a->range.hi - a->range.lo < b->range.hi - b->range.lo;
}

/* What `monomial` is where one of its operands is `value`. */
static Term with_operand(Terms *terms, Term monomial, Term operand, Term value)
{
    if (monomial->kind == TERM_PRODUCT)
        return term_mul(terms, value, term_divide(terms, monomial, operand).quotient);
    if (monomial->kind == TERM_POW2)
        return term_pow2(terms, value);
    Term other = monomial->args[monomial->args[0] == operand];
    return (monomial->kind == TERM_BITAND ? term_bitand : term_bitxor)(terms, other, value);
}

static bool is_guessed_at(Term monomial)
{
    return monomial->kind == TERM_PRODUCT || monomial->kind >= TERM_POW2;
}

Term lemma_by_guess(Search *search, Model *model)
{
    Terms *terms = search->terms;
    Term operand = nullptr;
    VEC_EACH (monomial, search->monomials)
        if (is_guessed_at(*monomial) && !is_consistent(model, *monomial))
            for (uint32_t i = 0; i < (*monomial)->count; i++)
                if (is_better_guess((*monomial)->args[i], operand))
                    operand = (*monomial)->args[i];
    if (!operand)
        return nullptr;
    Term value = term_const(terms, model_value(model, operand) % WIDE_BIT(64));
    Term pinned = term_eq(terms, operand, value);
    VEC_EACH (monomial, search->monomials)
        for (uint32_t i = 0; is_guessed_at(*monomial) && i < (*monomial)->count; i++)
            if ((*monomial)->args[i] == operand)
                pinned =
                    term_and(terms, pinned, term_eq(terms, *monomial, with_operand(terms, *monomial, operand, value)));
    return term_any(terms, (Term[]){pinned, term_lt(terms, operand, value), term_lt(terms, value, operand)}, 3);
}
