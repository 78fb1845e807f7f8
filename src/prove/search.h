/* The state of the index algebra, shared by its search (algebra.c) and its lemmas (lemmas.c).
 *
 * Each monomial is one variable of a linear system. Whatever a solution of that system gets wrong about a
 * disjunction, a product, a function or a bitwise operation is mended by splitting on a formula that the solution
 * breaks. */
#pragma once

#include "prove/query.h"

typedef struct {
    Term formula;
    Reasons reasons;
    bool is_split; /* one of its cases is assumed */
} Claim;

/* product = factor * cofactor, and the product is a variable. */
typedef struct {
    Term product, factor, cofactor;
} Factoring;

typedef struct {
    Terms *terms;
    Arena arena;
    int64_t *budget;
    bool wants_model;
    TermMap numbers; /* a monomial's place in `monomials`, if it is still there */
    TermList monomials;
    VEC(Range) ranges;
    VEC(Row) rows;
    TermList comparisons; /* what each row says */
    VEC(Claim) disjunctions;
    VEC(Factoring) factorings;
    TermMap strides;   /* cached by lemmas.c */
    uint32_t digested; /* rows that were tried for digits */
    uint32_t depth, guesses;
    bool is_shallow;            /* no case is split */
    const Reduction *reduction; /* of the rows at the last case, or nullptr */
    Reasons conflict;
    Model *found;
} Search;

/* Whether a row says just this. */
bool search_knows(const Search *search, Term comparison);

/* What a new monomial means, or nullptr. */
Term lemma_definition(Search *search, Term monomial);
/* Adds to `scaled` the comparison times each factor that is known not to be negative, where that brings no new
 * product. */
void lemma_scale(Search *search, Term comparison, TermList *scaled);

/* Adds to `bounds` what follows for a quotient by m where the comparison has its dividend below a multiple of m. */
void lemma_divide(Search *search, Term comparison, TermList *bounds);

/* Where variables are known to be multiples, adds to `rounded` what follows for their bounds and products. */
void lemma_round(Search *search, TermList *rounded);

/* One way to split an equality into digits: `follows` holds unless one of `otherwise` does. */
typedef struct {
    Term otherwise[3], follows;
    Term briefly[3]; /* what the equality makes of each of those, with no product of the stride; or nullptr */
} DigitRule;

/* False past the last way. */
bool lemma_digit_rule(Search *search, Term equality, uint32_t number, DigitRule *rule);
/* Each of these gives a valid formula that the model breaks, or nullptr. */
Term lemma_for_digits(Search *search, Model *model, TermKind relation);
Term lemma_for_products(Search *search, Model *model);
Term lemma_for_functions(Search *search, Model *model);
/* Splits on the value of one operand. That finds models, and proofs only where the operand has few values. */
Term lemma_by_guess(Search *search, Model *model);
