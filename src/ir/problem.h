/* What the user asks about one kernel. */
#pragma once

#include "ir/launch.h"

/* Sizes as stated. With `count` 0 there are none. Else those past `count` are 1, and a 0 is free (`*`). */
typedef struct {
    uint64_t size[3];
    uint32_t count;
} Extent;

typedef struct {
    uint32_t param;
    uint64_t bits;
} StatedValue;

typedef struct {
    ObjectId object;
    uint64_t bytes;
} StatedSize;

enum { DECIDER_ALGEBRA = 1, DECIDER_Z3 = 2, DECIDER_EXHAUSTIVE = 4 };
enum { DUMP_SUMMARY = 1, DUMP_OBLIGATIONS = 2, DUMP_SMT = 4 };

typedef struct {
    Semantics semantics;
    Extent local_size, num_groups, global_size; /* at most one of the last two */
    uint64_t global_offset[3];
    uint32_t warp_size; /* the sub-group size, or 0 if it is not stated */
    VEC(StatedValue) values;
    VEC(StatedSize) sizes;
    bool only_find_bugs;   /* never answer `verified` */
    uint32_t loop_unwind;  /* with that, search only this many iterations of each loop; 0 for all */
    unsigned deciders_off; /* DECIDER_ bits */
    bool cross_check;      /* Z3 and brute force repeat what the algebra claims; a disagreement is an internal error */
    double timeout_s;      /* a backstop to the work budgets, or 0 */
    unsigned dumps;        /* DUMP_ bits, written to stderr */
} Problem;
