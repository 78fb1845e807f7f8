/* A question for a decider: can these formulas hold together? */
#pragma once

#include "prove/linear.h"
#include "term/evaluate.h"

enum {
    TRAIT_THREAD = TRAIT_FIRST_FREE,       /* may differ between the threads of a group */
    TRAIT_GROUP = TRAIT_FIRST_FREE << 1,   /* may differ between groups */
    TRAIT_LOOP = TRAIT_FIRST_FREE << 2,    /* may differ between iterations */
    TRAIT_ADDRESS = TRAIT_FIRST_FREE << 3, /* mentions where an object lies */
    TRAIT_DATA = TRAIT_FIRST_FREE << 4,    /* mentions the contents of memory */
    TRAIT_UNKNOWN = TRAIT_FIRST_FREE << 5, /* mentions a value that is not modelled, so a model may be no real run */
    TRAIT_PLACEHOLDER = TRAIT_FIRST_FREE << 6, /* mentions a carried value whose recurrence is being found */
    TRAITS_VARYING = TRAIT_THREAD | TRAIT_GROUP | TRAIT_LOOP,
};

typedef struct {
    Terms *terms;
    TermList formulas; /* those most likely to matter come first */
    Model *model;      /* filled if they can hold; with nullptr, little effort goes into showing that */
    bool is_shallow;   /* no case is split */
} Query;

/* The index algebra. Spends `budget`, and gives up when it is negative. */
Answer algebra_solve(const Query *query, int64_t *budget);
