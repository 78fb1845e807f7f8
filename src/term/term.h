/* Interned terms over the mathematical integers: polynomials of atoms, and formulas in negation normal form.
 * Equal terms are one pointer. Every constructor simplifies, using only the ranges of symbols. */
#pragma once

#include "base/arena.h"
#include "base/wide.h"

typedef enum {
    TERM_CONST,
    TERM_SUM,     /* value + the sum of coefs[i] * args[i]; each argument is an atom or a product */
    TERM_PRODUCT, /* of two or more atoms */
    TERM_APPLY,   /* a symbol: a variable, or an unknown function of the arguments. Atoms start here. */
    TERM_DIV,     /* rounds down; 0 unless the divisor is positive */
    TERM_MOD,     /* a - b * DIV(a, b) */
    TERM_ITE,
    TERM_POW2,   /* of the argument modulo 64 */
    TERM_BITAND, /* in two's complement of unbounded width; BITXOR too */
    TERM_BITXOR,
    TERM_TRUE, /* formulas start here */
    TERM_FALSE,
    TERM_GE, /* the argument is at least 0 */
    TERM_EQ, /* the argument is 0 */
    TERM_NE,
    TERM_AND,
    TERM_OR,
} TermKind;

/* A term has every trait of its parts. The bits from TRAIT_FIRST_FREE up are for symbols to bring. */
enum { TRAIT_BITWISE = 1, TRAIT_NONLINEAR = 2, TRAIT_FIRST_FREE = 4 };

typedef struct {
    const char *name;
    Range range;
    uint32_t traits;
    uint32_t birth;       /* see Node.youngest */
    uint32_t role, index; /* for the symbol's maker */
    uint32_t bytes;       /* likewise */
    bool is_negated;      /* likewise */
    bool has_likely;      /* a model is easier to find if the variable has the value `likely`, and probably exists */
    uint16_t likely;
    uint32_t id, likeness;
} Symbol;

typedef const struct Node *Term;
struct Node {
    TermKind kind;
    uint32_t id; /* larger than that of any part */
    uint32_t count;
    uint32_t traits;
    uint32_t youngest;       /* the largest birth among its symbols */
    uint32_t conjuncts : 31; /* of an AND, whose arguments are runs of them if there are many */
    uint32_t has_bounds : 1; /* one of those is a GE or an EQ */
    uint64_t symbols;        /* a bit for each of its symbols, by id modulo 64 */
    uint32_t weight;         /* the size of its text, in parts; saturates */
    uint32_t depth;          /* of its deepest part */
    uint32_t hash;
    uint32_t likeness; /* a hash that goes by the names and ranges of symbols, and so is alike in each summary */
    Wide value;
    Range range; /* of an integer term: may be too wide, never too narrow */
    const Symbol *symbol;
    const Term *args;
    const Wide *coefs;
    Term negation;
};

typedef VEC(Term) TermList;

typedef struct {
    Arena *arena;
    struct TermSlot *table;
    uint32_t count, capacity, symbols;
    Term truth, falsity, zero, one;
    bool overflowed; /* a coefficient did not fit: no term built since means anything */
} Terms;

void terms_init(Terms *terms, Arena *arena);
const Symbol *terms_symbol(Terms *terms, Symbol symbol);

Term term_const(Terms *terms, Wide value);
Term term_apply(Terms *terms, const Symbol *symbol, const Term *args, uint32_t count);
Term term_variable(Terms *terms, Symbol symbol);

static inline bool term_is_formula(Term term)
{
    return term->kind >= TERM_TRUE;
}

static inline bool term_is_const(Term term)
{
    return term->kind == TERM_CONST;
}

/* Polynomials (poly.c) */

/* Any integer term, seen as a sum. */
static inline uint32_t term_size(Term term)
{
    return term->kind == TERM_SUM ? term->count : term->kind != TERM_CONST;
}

static inline Term term_monomial(Term term, uint32_t i)
{
    return term->kind == TERM_SUM ? term->args[i] : term;
}

static inline Wide term_coef(Term term, uint32_t i)
{
    return term->kind == TERM_SUM ? term->coefs[i] : 1;
}

static inline Wide term_constant(Term term)
{
    return term->value;
}

/* A monomial, seen as a product. */
static inline uint32_t term_degree(Term monomial)
{
    return monomial->kind == TERM_PRODUCT ? monomial->count : monomial->kind != TERM_CONST;
}

static inline Term term_factor(Term monomial, uint32_t i)
{
    return monomial->kind == TERM_PRODUCT ? monomial->args[i] : monomial;
}

Term term_add(Terms *terms, Term a, Term b);
Term term_sub(Terms *terms, Term a, Term b);
Term term_add_scaled(Terms *terms, Term a, Wide factor, Term b);
Term term_plus(Terms *terms, Term a, Wide addend);
Term term_scale(Terms *terms, Term a, Wide factor);
Term term_mul(Terms *terms, Term a, Term b);
/* `a` with other coefficients, which may be 0, and another constant. */
Term term_with_coefs(Terms *terms, Term a, const Wide *coefs, Wide constant);
/* The greatest common divisor of the coefficients, the constant aside. */
Wide term_content(Term a);
/* Divides each coefficient, and the constant, rounding down. */
Term term_shrink(Terms *terms, Term a, Wide divisor);

typedef struct {
    Term quotient, rest;
} Division;

/* Writes `a` as divisor * quotient + rest, with as much as it can in the quotient. The divisor is no constant. */
Division term_divide(Terms *terms, Term a, Term divisor);

/* Other integer operations (arith.c) */

Term term_div(Terms *terms, Term a, Term b);
Term term_mod(Terms *terms, Term a, Term b);
Term term_div_by(Terms *terms, Term a, Wide divisor);
Term term_mod_by(Terms *terms, Term a, Wide modulus);
/* `a` with a number's digits, taken by `/` and `%` with variable divisors, put together again. Else `a`. */
Term term_recomposed(Terms *terms, Term a);
/* A simpler term that equals `a` modulo `modulus`. */
Term term_congruent(Terms *terms, Term a, Wide modulus);
/* The member of `range` that is congruent to `a` modulo the range's size. */
Term term_wrap(Terms *terms, Term a, Range range);
/* Takes two integers or two formulas. */
Term term_ite(Terms *terms, Term condition, Term a, Term b);
Term term_min(Terms *terms, Term a, Term b);
Term term_max(Terms *terms, Term a, Term b);
Term term_pow2(Terms *terms, Term a);
Term term_bitand(Terms *terms, Term a, Term b);
Term term_bitor(Terms *terms, Term a, Term b);
Term term_bitxor(Terms *terms, Term a, Term b);

/* Formulas (logic.c) */

Term term_bool(const Terms *terms, bool value);
Term term_nonnegative(Terms *terms, Term a);
Term term_is_zero(Terms *terms, Term a);
/* Does not simplify. */
Term term_is_zero_as_written(Terms *terms, Term a);
Term term_le(Terms *terms, Term a, Term b);
Term term_lt(Terms *terms, Term a, Term b);
Term term_eq(Terms *terms, Term a, Term b);
Term term_ne(Terms *terms, Term a, Term b);
Term term_in(Terms *terms, Term a, Range range);
Term term_not(Terms *terms, Term a);
Term term_and(Terms *terms, Term a, Term b);
Term term_or(Terms *terms, Term a, Term b);
Term term_implies(Terms *terms, Term a, Term b);
Term term_all(Terms *terms, const Term *formulas, uint32_t count);
Term term_any(Terms *terms, const Term *formulas, uint32_t count);

/* Any formula, seen as a conjunction (conjuncts.c) */

uint32_t term_conjunct_count(Term formula);
Term term_conjunct(Term formula, uint32_t i);
/* The number of the first conjunct from `i` on that is a GE or an EQ, or else the count. */
uint32_t term_next_bound(Term formula, uint32_t i);
/* Whether every conjunct of `part` is one of `whole`. */
bool term_includes(Term whole, Term part);
Term term_common_conjuncts(Terms *terms, Term a, Term b);
/* The conjuncts of `a` that `known` lacks. */
Term term_conjuncts_beyond(Terms *terms, Term a, Term known);

/* Maps and traversals (rewrite.c) */

typedef struct {
    struct TermMapEntry *entries;
    uint32_t count, capacity;
} TermMap;

const void *term_map_get(const TermMap *map, Term key);
void term_map_put(Arena *arena, TermMap *map, Term key, const void *value);

/* Replaces terms by others, all at once. It remembers its work, so add every pair before the first use. */
typedef struct {
    TermMap done;
    uint32_t oldest;  /* the smallest `youngest` of a replaced term: older terms are left alone */
    uint64_t symbols; /* and so are those with none of these */
    bool started;
} Substitution;

void substitution_add(Terms *terms, Substitution *substitution, Term from, Term to);
Term term_substitute(Terms *terms, Substitution *substitution, Term term);
Term term_replace(Terms *terms, Term term, Term from, Term to);

/* Builds a term of another Terms in these, with what `leaf` gives for each application. Its cost follows the text. */
Term term_copy(Terms *terms, Term foreign, Term (*leaf)(void *context, Terms *terms, Term application), void *context);

/* Collects applications of symbols, parts before wholes, each once. */
typedef struct {
    TermMap seen;
    TermList found;
} Applications;

void term_find_applications(Arena *arena, Applications *applications, Term term);
bool term_mentions(Term term, Term part);
/* The same, but not counting the arguments of a function, such as the address of a load. */
bool term_speaks_of(Term term, Term part);

/* As C would write it (print.c). */
const char *term_text(Arena *arena, Term term);
