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

/* What is stated of the integers that the kernel loads from an object, or of the strides that it is indexed by. */
typedef enum {
    STATED_DISTINCT,
    STATED_SORTED,
    STATED_AT_LEAST,
    STATED_AT_MOST,
    STATED_BELOW,
    STATED_APART
} ContentsKind;
enum { MOST_STRIDE_PARAMS = 64 };
typedef struct {
    ObjectId object;
    ContentsKind kind;
    int64_t bound;    /* for STATED_BELOW, the number of a param */
    uint64_t strides; /* a bit for each param */
    const char *text;
} StatedContents;

enum { DECIDER_ALGEBRA = 1, DECIDER_Z3 = 2, DECIDER_EXHAUSTIVE = 4 };
enum { DUMP_SUMMARY = 1, DUMP_OBLIGATIONS = 2, DUMP_SMT = 4 };

typedef struct {
    Semantics semantics;
    Extent local_size, num_groups, global_size; /* at most one of the last two */
    uint64_t global_offset[3];
    uint32_t warp_size; /* the sub-group size, or 0 if it is not stated */
    VEC(StatedValue) values;
    VEC(StatedSize) sizes;
    VEC(StatedContents) contents;
    bool divides_fast;     /* each multiply-and-shift by params is stated to divide by the param beside them */
    bool only_find_bugs;   /* never answer `verified` */
    uint32_t loop_unwind;  /* with that, search only this many iterations of each loop; 0 for all */
    unsigned deciders_off; /* DECIDER_ bits */
    bool cross_check;      /* Z3 and brute force repeat what the algebra claims; a disagreement is an internal error */
    double timeout_s;      /* a backstop to the work budgets, or 0 */
    unsigned dumps;        /* DUMP_ bits, written to stderr */
    bool only_prove;       /* any verdict but `verified` is of no interest, so it need not be explained */
    bool is_frugal;        /* leave out Z3, and any search for conditions but those that are known */
    bool is_at_site;       /* the sizes and values come from a launch site, and its driver lists them */
    /* At a site, whether the host leaves an input to its caller: the three local sizes, the three group counts, then
     * the params. nullptr if the preconditions are to tell. */
    const bool *left_open;
    struct Experience *experience; /* from other instantiations of the same template, or nullptr */
} Problem;

static inline bool problem_states_launch(const Problem *problem)
{
    return problem->local_size.count || problem->num_groups.count || problem->global_size.count;
}
