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
    uint64_t simplified_at; /* by the solver's clock; 0 if never */
} Row;

typedef struct {
    const Row *rows;
    uint32_t row_count;
    const Range *ranges;
    uint32_t variable_count;
} LinearSystem;

/* If possible, fills `values`, which tend to be small. If impossible, `conflict` gets reasons that suffice.
 * Spends `budget` in cells handled, and gives up when it is negative. */
Answer linear_solve(LinearSystem given, int64_t *budget, Wide *values, Reasons *conflict);
