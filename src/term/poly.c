/* Polynomial arithmetic. A sum's monomials, and a product's atoms, are sorted by id. */
#include "term/node.h"

enum { MOST_MONOMIALS = 2048, MOST_DIVISION_STEPS = 256 };

/* Drops the monomials whose coefficient is 0. */
static Term sum_of(Terms *terms, Term *monomials, Wide *coefs, uint32_t count, Wide constant)
{
    uint32_t kept = 0;
    bool overflowed = wide_is_huge(constant) || count > MOST_MONOMIALS;
    for (uint32_t i = 0; i < count; i++) {
        if (!coefs[i])
            continue;
        overflowed |= wide_is_huge(coefs[i]);
        monomials[kept] = monomials[i];
        coefs[kept++] = coefs[i];
    }
    if (overflowed) {
        terms->overflowed = true;
        return terms->zero;
    }
    if (!kept)
        return term_const(terms, constant);
    if (kept == 1 && coefs[0] == 1 && !constant)
        return monomials[0];
    return term_intern(
        terms, (struct Node){.kind = TERM_SUM, .value = constant, .args = monomials, .coefs = coefs, .count = kept});
}

static Wide checked_mul(Terms *terms, Wide a, Wide b)
{
    Wide product = wide_mul(a, b);
    terms->overflowed |= wide_is_huge(product);
    return product;
}

Term term_add_scaled(Terms *terms, Term a, Wide factor, Term b)
{
    uint32_t a_size = term_size(a), b_size = term_size(b), i = 0, j = 0, count = 0;
    Term monomials[a_size + b_size + 1];
    Wide coefs[a_size + b_size + 1];
    for (; i < a_size || j < b_size; count++) {
        bool from_a = i < a_size && (j == b_size || term_monomial(a, i)->id <= term_monomial(b, j)->id);
        monomials[count] = from_a ? term_monomial(a, i) : term_monomial(b, j);
        coefs[count] = from_a ? term_coef(a, i++) : 0;
        if (j < b_size && term_monomial(b, j) == monomials[count])
            coefs[count] += checked_mul(terms, factor, term_coef(b, j++));
    }
    return sum_of(terms, monomials, coefs, count, a->value + checked_mul(terms, factor, b->value));
}

Term term_add(Terms *terms, Term a, Term b)
{
    return term_add_scaled(terms, a, 1, b);
}

Term term_sub(Terms *terms, Term a, Term b)
{
    return term_add_scaled(terms, a, -1, b);
}

Term term_plus(Terms *terms, Term a, Wide addend)
{
    return addend ? term_add_scaled(terms, a, addend, terms->one) : a;
}

Term term_scale(Terms *terms, Term a, Wide factor)
{
    return factor == 1 ? a : term_add_scaled(terms, terms->zero, factor, a);
}

Term term_with_coefs(Terms *terms, Term a, const Wide *coefs, Wide constant)
{
    uint32_t size = term_size(a);
    Term monomials[size + 1];
    Wide copies[size + 1];
    for (uint32_t i = 0; i < size; i++) {
        monomials[i] = term_monomial(a, i);
        copies[i] = coefs[i];
    }
    return sum_of(terms, monomials, copies, size, constant);
}

Wide term_content(Term a)
{
    Wide divisor = 0;
    for (uint32_t i = 0; i < term_size(a) && divisor != 1; i++)
        divisor = wide_gcd(term_coef(a, i), divisor);
    return divisor;
}

Term term_shrink(Terms *terms, Term a, Wide divisor)
{
    if (divisor == 1)
        return a;
    Wide coefs[term_size(a) + 1];
    for (uint32_t i = 0; i < term_size(a); i++)
        coefs[i] = wide_div(term_coef(a, i), divisor);
    return term_with_coefs(terms, a, coefs, wide_div(a->value, divisor));
}

static Term product_of(Terms *terms, const Term *atoms, uint32_t count)
{
    if (count <= 1)
        return count ? atoms[0] : terms->one;
    return term_intern(terms, (struct Node){.kind = TERM_PRODUCT, .args = atoms, .count = count});
}

static Term monomial_product(Terms *terms, Term a, Term b)
{
    uint32_t a_degree = term_degree(a), b_degree = term_degree(b), i = 0, j = 0;
    Term atoms[a_degree + b_degree + 1];
    for (uint32_t count = 0; count < a_degree + b_degree; count++) {
        bool from_a = i < a_degree && (j == b_degree || term_factor(a, i)->id <= term_factor(b, j)->id);
        atoms[count] = from_a ? term_factor(a, i++) : term_factor(b, j++);
    }
    return product_of(terms, atoms, a_degree + b_degree);
}

/* Adds to a sum under construction, which has room for one more monomial. Returns its new size. */
static uint32_t add_part(Terms *terms, Term *monomials, Wide *coefs, uint32_t count, Term monomial, Wide coef)
{
    uint32_t at = count;
    while (at && monomials[at - 1]->id > monomial->id)
        at--;
    if (at && monomials[at - 1] == monomial) {
        terms->overflowed |= wide_is_huge(coefs[at - 1] + coef);
        coefs[at - 1] = wide_clamp(coefs[at - 1] + coef);
        return count;
    }
    for (uint32_t i = count; i > at; i--) {
        monomials[i] = monomials[i - 1];
        coefs[i] = coefs[i - 1];
    }
    monomials[at] = monomial;
    coefs[at] = coef;
    return count + 1;
}

Term term_mul(Terms *terms, Term a, Term b)
{
    if (term_is_const(a) || term_is_const(b))
        return term_is_const(a) ? term_scale(terms, b, a->value) : term_scale(terms, a, b->value);
    uint32_t room = (uint32_t)wide_min((Wide)(term_size(a) + 1) * (term_size(b) + 1), MOST_MONOMIALS + 1), count = 0;
    Term monomials[room];
    Wide coefs[room];
    for (uint32_t j = 0; j <= term_size(b); j++) {
        for (uint32_t i = !j; i <= term_size(a) && count < room; i++) {
            Term x = i ? term_monomial(a, i - 1) : terms->one, y = j ? term_monomial(b, j - 1) : terms->one;
            Wide coef = checked_mul(terms, i ? term_coef(a, i - 1) : a->value, j ? term_coef(b, j - 1) : b->value);
            if (coef)
                count = add_part(terms, monomials, coefs, count, monomial_product(terms, x, y), coef);
        }
    }
    return sum_of(terms, monomials, coefs, count, checked_mul(terms, a->value, b->value));
}

/* nullptr unless `divisor` divides `monomial`. */
static Term monomial_quotient(Terms *terms, Term monomial, Term divisor)
{
    uint32_t degree = term_degree(monomial), matched = 0, count = 0;
    Term atoms[degree + 1];
    for (uint32_t i = 0; i < degree; i++) {
        if (matched < term_degree(divisor) && term_factor(divisor, matched) == term_factor(monomial, i))
            matched++;
        else
            atoms[count++] = term_factor(monomial, i);
    }
    return matched == term_degree(divisor) ? product_of(terms, atoms, count) : nullptr;
}

/* The graded order, which multiplication keeps. */
static bool monomial_is_larger(Term a, Term b)
{
    if (term_degree(a) != term_degree(b))
        return term_degree(a) > term_degree(b);
    for (uint32_t i = term_degree(a); i-- > 0;)
        if (term_factor(a, i) != term_factor(b, i))
            return term_factor(a, i)->id > term_factor(b, i)->id;
    return false;
}

Division term_divide(Terms *terms, Term a, Term divisor)
{
    uint32_t lead = 0;
    for (uint32_t i = 1; i < term_size(divisor); i++)
        if (monomial_is_larger(term_monomial(divisor, i), term_monomial(divisor, lead)))
            lead = i;
    Wide lead_coef = term_coef(divisor, lead);
    Division division = {terms->zero, a};
    for (uint32_t i = 0, steps = 0; i < term_size(division.rest) && steps < MOST_DIVISION_STEPS;) {
        Term part = monomial_quotient(terms, term_monomial(division.rest, i), term_monomial(divisor, lead));
        Wide coef = term_coef(division.rest, i++);
        if (!part || coef % lead_coef)
            continue;
        part = term_scale(terms, part, coef / lead_coef);
        division.quotient = term_add(terms, division.quotient, part);
        division.rest = term_sub(terms, division.rest, term_mul(terms, part, divisor));
        i = 0;
        steps++;
    }
    return division;
}
