/* Comparisons and connectives. The parts of an AND or an OR are sorted by id, and are of another kind than it. */
#include "term/node.h"

#include <stdlib.h>
#include <string.h>

Term term_bool(const Terms *terms, bool value)
{
    return value ? terms->truth : terms->falsity;
}

static Term comparison(Terms *terms, TermKind kind, Term a)
{
    return term_intern(terms, (struct Node){.kind = kind, .args = &a, .count = 1});
}

Term term_is_zero_as_written(Terms *terms, Term a)
{
    return comparison(terms, TERM_EQ, a);
}

typedef Term Test(Terms *terms, Term a);

/* Moves the test into a lone choice, if that decides one of its sides. Else nullptr. */
static Term test_choice(Terms *terms, Test *test, Term a)
{
    Term choice = term_monomial(a, 0);
    if (term_size(a) != 1 || choice->kind != TERM_ITE)
        return nullptr;
    if (!term_is_const(choice->args[1]) && !term_is_const(choice->args[2]))
        return nullptr;
    Term sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] =
            test(terms, term_add_scaled(terms, term_const(terms, a->value), term_coef(a, 0), choice->args[i + 1]));
    return term_ite(terms, choice->args[0], sides[0], sides[1]);
}

Term term_nonnegative(Terms *terms, Term a)
{
    if (a->range.lo >= 0 || a->range.hi < 0)
        return term_bool(terms, a->range.lo >= 0);
    Term moved = test_choice(terms, term_nonnegative, a);
    return moved ? moved : comparison(terms, TERM_GE, term_shrink(terms, a, term_content(a)));
}

/* x & (x - 1) is 0 just if x is 0 or a power of two. nullptr if `a` has another form. */
static Term power_of_two_test(Terms *terms, Term a)
{
    if (a->kind != TERM_BITAND)
        return nullptr;
    Term gap = term_sub(terms, a->args[0], a->args[1]);
    if (!term_is_const(gap) || wide_abs(gap->value) != 1)
        return nullptr;
    Term x = a->args[gap->value < 0];
    if (x->range.hi > UINT64_MAX)
        return nullptr;
    Term test = term_is_zero(terms, x);
    for (Wide power = 1; power <= x->range.hi; power *= 2)
        test = term_or(terms, test, term_eq(terms, x, term_const(terms, power)));
    return test;
}

Term term_is_zero(Terms *terms, Term a)
{
    if (term_is_const(a))
        return term_bool(terms, !a->value);
    Wide content = term_content(a);
    if (a->range.lo > 0 || a->range.hi < 0 || a->value % content)
        return terms->falsity;
    a = term_shrink(terms, a, content);
    if (term_coef(a, 0) < 0)
        a = term_scale(terms, a, -1);
    Term other = test_choice(terms, term_is_zero, a);
    if (!other)
        other = power_of_two_test(terms, a);
    if (other)
        return other;
    if (term_size(a) == 1 && (!a->range.lo || !a->range.hi))
        return term_nonnegative(terms, a->range.hi ? term_scale(terms, a, -1) : a);
    return comparison(terms, TERM_EQ, a);
}

Term term_le(Terms *terms, Term a, Term b)
{
    return term_nonnegative(terms, term_sub(terms, b, a));
}

Term term_lt(Terms *terms, Term a, Term b)
{
    return term_le(terms, term_plus(terms, a, 1), b);
}

Term term_eq(Terms *terms, Term a, Term b)
{
    if (term_is_formula(a))
        return term_ite(terms, a, b, term_not(terms, b));
    return term_is_zero(terms, term_sub(terms, a, b));
}

Term term_ne(Terms *terms, Term a, Term b)
{
    return term_not(terms, term_eq(terms, a, b));
}

Term term_in(Terms *terms, Term a, Range range)
{
    return term_and(terms, term_le(terms, term_const(terms, range.lo), a),
                    term_le(terms, a, term_const(terms, range.hi)));
}

static int by_id(const void *a, const void *b)
{
    uint32_t x = (*(const Term *)a)->id, y = (*(const Term *)b)->id;
    return (x > y) - (x < y);
}

static bool sorted_has(const Term *sorted, uint32_t count, Term term)
{
    return count && bsearch((const void *)&term, (const void *)sorted, count, sizeof(Term), by_id);
}

/* `whole` is an OR, and `part` is not, nor constant. */
static Term with_one_more_case(Terms *terms, Term whole, Term part)
{
    if (sorted_has(whole->args, whole->count, part))
        return whole;
    if (part->negation && sorted_has(whole->args, whole->count, part->negation))
        return terms->truth;
    Term parts[whole->count + 1];
    uint32_t place = whole->count;
    for (; place && whole->args[place - 1]->id > part->id; place--)
        parts[place] = whole->args[place - 1];
    parts[place] = part;
    memcpy((void *)parts, (const void *)whole->args, place * sizeof(Term));
    return term_intern(terms, (struct Node){.kind = TERM_OR, .args = parts, .count = whole->count + 1});
}

/* The usual ways for a formula to grow, which need no sort. nullptr if this is not one. */
static Term grown(Terms *terms, Term whole, Term more)
{
    enum { MANY_TIMES_LONGER = 32 };
    if (more->kind != whole->kind && more->count)
        return whole->kind == TERM_AND ? conjuncts_add(terms, whole, more) : with_one_more_case(terms, whole, more);
    if (more->kind != TERM_AND || more->conjuncts > whole->conjuncts / MANY_TIMES_LONGER ||
        term_conjunct(more, 0)->id < term_conjunct(whole, whole->conjuncts - 1)->id)
        return nullptr;
    for (uint32_t i = 0; i < more->conjuncts && whole != terms->falsity; i++)
        whole = conjuncts_add(terms, whole, term_conjunct(more, i));
    return whole;
}

static uint32_t part_count(TermKind kind, Term formula)
{
    return formula->kind != kind ? 1 : kind == TERM_AND ? formula->conjuncts : formula->count;
}

static Term connective(Terms *terms, TermKind kind, const Term *formulas, uint32_t count)
{
    Term quick = count == 2 && formulas[0]->kind == kind ? grown(terms, formulas[0], formulas[1]) : nullptr;
    if (quick)
        return quick;
    Term neutral = term_bool(terms, kind == TERM_AND), absorbing = term_bool(terms, kind != TERM_AND);
    uint32_t total = 0, kept = 0;
    for (uint32_t i = 0; i < count; i++)
        total += part_count(kind, formulas[i]);
    Term parts[total + 1];
    total = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (formulas[i] == absorbing)
            return absorbing;
        for (uint32_t j = 0; formulas[i]->kind == kind && j < part_count(kind, formulas[i]); j++)
            parts[total++] = kind == TERM_AND ? term_conjunct(formulas[i], j) : formulas[i]->args[j];
        if (formulas[i]->kind != kind && formulas[i] != neutral)
            parts[total++] = formulas[i];
    }
    qsort((void *)parts, total, sizeof(Term), by_id);
    for (uint32_t i = 0; i < total; i++)
        if (!kept || parts[kept - 1] != parts[i])
            parts[kept++] = parts[i];
    for (uint32_t i = 0; i < kept; i++)
        if (parts[i]->negation && sorted_has(parts, kept, parts[i]->negation))
            return absorbing;
    if (kept <= 1)
        return kept ? parts[0] : neutral;
    return kind == TERM_AND ? conjuncts_splice(terms, (Splice){.more = parts, .count = kept})
                            : term_intern(terms, (struct Node){.kind = kind, .args = parts, .count = kept});
}

Term term_all(Terms *terms, const Term *formulas, uint32_t count)
{
    return connective(terms, TERM_AND, formulas, count);
}

Term term_any(Terms *terms, const Term *formulas, uint32_t count)
{
    return connective(terms, TERM_OR, formulas, count);
}

static Term negation_of(Terms *terms, Term a)
{
    switch (a->kind) {
    case TERM_GE: return term_lt(terms, a->args[0], terms->zero);
    case TERM_EQ: return comparison(terms, TERM_NE, a->args[0]);
    case TERM_NE: return comparison(terms, TERM_EQ, a->args[0]);
    case TERM_AND:
    case TERM_OR: {
        Term parts[a->count];
        for (uint32_t i = 0; i < a->count; i++)
            parts[i] = term_not(terms, a->args[i]);
        return connective(terms, a->kind == TERM_AND ? TERM_OR : TERM_AND, parts, a->count);
    }
    default: return term_bool(terms, a == terms->falsity);
    }
}

Term term_not(Terms *terms, Term a)
{
    if (!a->negation) {
        Term negation = negation_of(terms, a);
        ((struct Node *)a)->negation = negation;
        if (!negation->negation && negation != terms->truth && negation != terms->falsity)
            ((struct Node *)negation)->negation = a;
    }
    return a->negation;
}

Term term_and(Terms *terms, Term a, Term b)
{
    if (a == terms->truth || a == b)
        return b;
    if (b == terms->truth)
        return a;
    return a->negation == b ? terms->falsity : term_all(terms, (Term[]){a, b}, 2);
}

Term term_or(Terms *terms, Term a, Term b)
{
    if (a == terms->falsity || a == b)
        return b;
    if (b == terms->falsity)
        return a;
    Term common = term_common_conjuncts(terms, a, b);
    a = term_conjuncts_beyond(terms, a, common);
    b = term_conjuncts_beyond(terms, b, common);
    if (a == terms->truth || b == terms->truth)
        return common;
    b = term_conjuncts_beyond(terms, b, term_not(terms, a));
    a = term_conjuncts_beyond(terms, a, term_not(terms, b));
    return term_and(terms, common, term_any(terms, (Term[]){a, b}, 2));
}

Term term_implies(Terms *terms, Term a, Term b)
{
    return term_any(terms, (Term[]){term_not(terms, a), b}, 2);
}
