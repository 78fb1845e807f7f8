/* For the constructors alone: interning, with no simplification. */
#pragma once

#include "term/term.h"

/* `shape` gives the kind, value, symbol, args, coefs, count and range, but a sum or a product gets its range here. The
 * arrays are copied. */
Term term_intern(Terms *terms, struct Node shape);

/* The first `kept` conjuncts of `list`, and then some younger ones in the order of their ids. */
typedef struct {
    Term list;
    uint32_t kept;
    const Term *more;
    uint32_t count;
} Splice;

Term conjuncts_splice(Terms *terms, Splice splice);
/* `part` is no conjunction, nor a constant. */
Term conjuncts_add(Terms *terms, Term list, Term part);
