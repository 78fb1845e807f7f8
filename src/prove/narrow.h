/* Makes a query simpler by replacing some of its variables. */
#pragma once

#include "prove/query.h"

typedef struct {
    Terms *terms;
    Substitution substitution;
    TermList replaced;
} Narrowing;

/* By what the query itself says, so the answer is the same. Products are far easier when a factor is a constant, or its
 * sign shows in its range, or equal factors are one term. `positives` keeps the variables that this makes. */
Narrowing narrowing_implied(const Query *query, TermMap *positives);
/* To the first iteration of the first group, on an ordinary launch, which is where most faults show. Only a model of
 * the narrowed query says anything of the whole. */
Narrowing narrowing_likely(const Query *query);

Query narrowing_apply(Narrowing *narrowing, const Query *query);
/* Makes a model of the narrowed query one of the whole. */
void narrowing_extend_model(Narrowing *narrowing, Model *model);
