/* Decides systems of linear constraints over the integers, after Pugh's Omega test. */
#pragma once

#include "base/arena.h"
#include "base/wide.h"

typedef enum { ANSWER_UNKNOWN, ANSWER_IMPOSSIBLE, ANSWER_POSSIBLE } Answer;

/* The caller's decisions that a constraint rests on, a bit each. */
typedef uint64_t Reasons;

typedef struct {
    Wide coef;
    uint32_t variable;
} Cell;

/* The cells, sorted by variable, and the constant add up to 0, or to at least 0. */
typedef struct {
    Cell *cells;
    uint32_t count;
    bool equality;
    Wide constant;
    Reasons reasons;
    /* The rest is the solver's, and starts at 0. */
    uint64_t variables;     /* a bit for each, modulo 64 */
    uint32_t simplified_at; /* by the solver's clock; 0 if never */
    uint32_t slope;         /* since then: a hash that parallel rows share */
} Row;

typedef struct {
    const Row *rows;
    uint32_t row_count;
    const Range *ranges;
    uint32_t variable_count;
} LinearSystem;

/* What is left of a system once its equalities are solved. */
typedef struct Reduction Reduction;

/* If possible, fills `values`, which tend to be small. If impossible, `conflict` gets reasons that suffice.
 * `reduction` is nullptr or that of a system which this one extends. It becomes this one's, in `arena`, or nullptr.
 * Spends `budget` in cells handled, and gives up when it is negative. */
Answer linear_solve(Arena *arena, LinearSystem given, const Reduction **reduction, int64_t *budget, Wide *values,
                    Reasons *conflict);
