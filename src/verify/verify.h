/* The verdict on one kernel: a proof, a fault that the emulator has seen, or the reason for neither. */
#pragma once

#include "ir/problem.h"

typedef enum {
    VERDICT_UNKNOWN,
    VERDICT_VERIFIED,
    VERDICT_DEFECT,
    VERDICT_CONDITIONAL,
    VERDICT_CONTRADICTION, /* what the user stated cannot hold: a usage error, explained in `reason` */
    VERDICT_INTERNAL_ERROR,
} Verdict;

typedef struct {
    Fault fault;
    bool confirmed; /* the emulator saw it on `input`; else only the rule, instructions and object are meaningful */
    Input input;
} Finding;

typedef struct {
    Verdict verdict;
    const char *reason; /* for `unknown`: why */
    const char *help;   /* and what would help, or nullptr */
    LocId reason_loc;
    VEC(Finding) findings; /* one for each rule, object and pair of source places */
    Strings assumptions, safe_if, notes;
    uint32_t accesses, barriers; /* what a proof covered */
    struct {
        uint32_t obligations, by_algebra, by_z3, replays;
        int64_t units; /* of the deciders' budgets */
        bool by_exhaustion;
    } work;
} Outcome;

Outcome verify_kernel(Arena *arena, const Kernel *kernel, const Problem *problem);
