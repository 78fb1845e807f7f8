/* The values of terms in a model. */
#pragma once

#include "term/term.h"

/* A symbol applied to constants, and its value. */
typedef struct {
    Term point;
    Wide value;
} Binding;

typedef struct {
    Terms *terms;
    Arena *arena;
    TermMap values; /* of terms, as `Wide *` */
    VEC(Binding) bindings;
    bool overflowed;
} Model;

/* Overrides what the parts of `term` would give. */
void model_set(Model *model, Term term, Wide value);
void model_bind(Model *model, Term point, Wide value);
/* The application with its arguments evaluated. */
Term model_point(Model *model, Term application);
/* A formula is 1 or 0. A point that is not bound is bound to the value nearest 0. */
Wide model_value(Model *model, Term term);
/* The value that the parts of `term` give it. */
Wide model_derive(Model *model, Term term);
