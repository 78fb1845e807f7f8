/* Z3, for what the algebra leaves. It is loaded on first use, since that costs more than most proofs. */
#pragma once

#include <stdio.h>

#include "prove/query.h"

typedef struct {
    struct Z3Library *library;
    const char *failure; /* why Z3 could not be loaded */
    FILE *dump;          /* gets each query as a script, if not nullptr */
} Smt;

/* Spends `budget` in Z3's own units of work, at most `allowance` of it. */
Answer smt_solve(Smt *smt, const Query *query, int64_t allowance, int64_t *budget);
void smt_close(Smt *smt);
