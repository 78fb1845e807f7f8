/* The deciders, cheapest first, under budgets that are counted in work so that verdicts repeat. */
#pragma once

#include "base/table.h"
#include "ir/problem.h"
#include "prove/smt.h"

typedef enum {
    EFFORT_LINEAR, /* the algebra, with no cases */
    EFFORT_GLANCE, /* the algebra, briefly: for simplifications, and for claims that can be broken up instead */
    EFFORT_SHORT,
    EFFORT_ALGEBRA,
    EFFORT_Z3,
    EFFORT_ALL,
} Effort;

typedef struct {
    const Problem *problem;
    Smt smt;
    TermMap positives; /* a copy of each variable, with its range cut to that */
    TermMap claims;    /* what context.c has tried to show */
    Table wasted;      /* how many of those used up their allowance, by their symbols */
    Table failures;    /* the work that went into each query that was not ruled out, by its likeness */
    int64_t algebra_budget, z3_budget;
    int64_t work; /* so far, in the algebra's units */
    double deadline;
    uint32_t by_algebra, by_z3;
    const char *disagreement; /* found by cross-checking */
} Deciders;

void deciders_init(Deciders *deciders, const Problem *problem);
void deciders_free(Deciders *deciders);
/* Gives the algebra a new budget. Returns what was left of the old one, for a caller that means to give it back. */
int64_t deciders_allow(Deciders *deciders, int64_t budget);
/* Takes work that was done around the algebra out of its budget. */
void deciders_charge(Deciders *deciders, int64_t work);
bool deciders_timed_out(const Deciders *deciders);
Answer decide(Deciders *deciders, const Query *query, Effort effort);
