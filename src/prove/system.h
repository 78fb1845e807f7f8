/* The state of the linear solver, shared by its eliminations (linear.c) and its reasoning about bounds (propagate.c).
 */
#pragma once

#include "prove/linear.h"

/* Looser bounds are dropped, since combining them would overflow. A solution is checked against them at the end. */
constexpr Wide LOOSEST_BOUND = WIDE_BIT(68);

typedef struct {
    Range range;
    Reasons lo_reasons, hi_reasons;
    uint32_t changed_at;
} Bounds;

typedef VEC(Row) Rows;

/* How to find a variable once the later ones are known: as the value of `definition`, or within `limits`. */
typedef struct {
    uint32_t variable;
    bool defined;
    Row definition;
    Rows limits;
} Step;

typedef struct {
    Arena *arena;
    int64_t *budget;
    uint32_t variable_count, depth;
    Wide *values;
    Reasons conflict;
    Reasons spare;  /* bits that the caller has no use for, nor any split that is under way */
    uint32_t clock; /* ticks when a bound changes */
    bool overflowed;
} Solver;

/* Rows are never changed in place, since systems share their cells. */
typedef struct {
    Solver *solver;
    Rows rows;
    Bounds *bounds;
    VEC(Step) steps;
    uint64_t tightened; /* the variables, modulo 64, whose new bounds some row may not have seen */
    bool impossible, changed;
    bool may_have_parallels;
} System;

static inline Wide checked(Solver *solver, Wide value)
{
    solver->overflowed |= wide_is_huge(value);
    return wide_clamp(value);
}

static inline Wide times(Solver *solver, Wide a, Wide b)
{
    return checked(solver, wide_mul(a, b));
}

static inline Row empty_like(Solver *solver, const Row *row, uint32_t room)
{
    *solver->budget -= room;
    return (Row){.cells = ARENA_ARRAY(solver->arena, Cell, room), .equality = row->equality, .reasons = row->reasons};
}

static inline uint64_t bit_of(uint32_t variable)
{
    return UINT64_C(1) << variable % 64;
}

static inline void append(Row *row, uint32_t variable, Wide coef)
{
    if (!coef)
        return;
    row->cells[row->count++] = (Cell){coef, variable};
    row->variables |= bit_of(variable);
}

/* Tightens the bounds, and drops or splits rows by them. True if an equality is left. */
bool system_simplify(System *system);
