/* The values that a loop carries from one iteration to the next, and their closed forms. */
#pragma once

#include "prove/walker.h"

typedef enum {
    FORM_UNKNOWN,
    FORM_AFFINE,   /* start + k * step */
    FORM_RING,     /* (start + k * step) % unit, after the first iteration */
    FORM_CARRY,    /* start + (ring's start + k * step) / unit: the row that goes with a ring's column */
    FORM_DOUBLING, /* start << (k * shift) */
    FORM_HALVING,  /* start >> (k * shift) */
    FORM_PERIODIC, /* cycle[k % period] */
    FORM_TRAILING, /* after the first iteration, a function of the others' previous values */
    FORM_STEADY,   /* affine, but that its first and last steps may differ */
    FORM_GROWING,  /* a count of completed copies, which never falls: any earlier value will do for it */
    FORM_DRIFTING, /* start + unit * n, where each iteration adds something in `pace` to n */
} Form;

enum { MOST_PERIOD = 8 };

/* No thread lives to run this many iterations of one loop. */
constexpr Wide MOST_ITERATIONS = WIDE_BIT(56);

/* All terms are integers, and a pointer into one object is its offset from `base`. */
typedef struct {
    uint32_t slot;
    ValueId phi; /* or 0 for a state */
    unsigned bits;
    bool is_unsigned, is_formula;
    Term base, start;
    Term placeholder, next; /* next is in terms of the placeholders */
    Form form;
    Term step, steady_step;
    unsigned shift, period;
    Term cycle[MOST_PERIOD];
    Wide unit;
    Range pace;
    const Symbol *unknown;
    uint32_t traits; /* whether threads or groups may differ in it */
    Term enclosing;  /* mentions the placeholders of enclosing loops that it depends on, or is nullptr */
    Term ring_start;
    Term seed;     /* the one start in which threads differ, if the value is a function of it; else nullptr */
    bool controls; /* the loop's test depends on it */
} Carried;

typedef struct {
    Walker *walker;
    LoopId loop;
    Edge entry;
    VEC(Carried) values;
    uint32_t outside; /* the birth of the last symbol that was made before the loop */
    uint32_t named;   /* and of the last placeholder */
    Term proceeds;    /* when the loop goes round again, in terms of the placeholders */
} Recurrence;

/* Gives each carried value a placeholder, and returns the slots of a header that has them. */
Term *recurrence_start(Recurrence *recurrence, Walker *walker, LoopId loop, Edge entry);
/* Finds the forms from the back edge of an iteration on those slots. */
void recurrence_solve(Recurrence *recurrence, Edge back, Term proceeds);
/* The slots of the header in iteration `counter`, which is the innermost of the walker's nest. */
Term *recurrence_slots(Recurrence *recurrence, Term counter);
Term carried_at(Recurrence *recurrence, Carried *carried, Term counter);
/* How many times the header runs, if that is seen to be at most `most`. Else 0. */
uint32_t recurrence_trips(const Recurrence *recurrence, uint32_t most);
