/* The search for a strong set of plausible conditions that rules one doubt out, which is then weakened. */
#pragma once

#include "verify/conditions/condition.h"

typedef VEC(uint32_t) InputNumbers;

typedef struct {
    Case *subject;
    const Summary *summary;
    const Doubt *doubt;
    Terms *terms;
    Applications mentioned;
    InputNumbers params; /* the numbers of the free integer params that the doubt mentions */
    TermList lively;     /* a thread gets to the doubt */
    Term ample, busy;    /* it does so in a launch worth having; a thread past the first does */
    VEC(Model *) models;
    uint32_t tries;
} Guesser;

/* The sets that have `base` and one of each list. */
typedef struct {
    Conditions base;
    Alternatives extras, shapes, chains;
    uint32_t tries; /* that it may take */
    bool flattens;  /* a dimension whose group id is read may have one group */
} Family;

/* guess.c */
bool suffices(Guesser *guesser, Conditions set);
/* Whether the doubt may well be met by a param of 0 or 1: an assertion, or an element that the arguments choose. */
bool may_be_about_flag(const Doubt *doubt);
/* Minimised, or none. */
Conditions first_sufficient(Guesser *guesser, const Family *family);

/* candidates.c */
/* Whether the doubt mentions this input, and it is a free integer. */
bool is_mentioned(const Guesser *guesser, uint32_t input);
Term is_multiple_of(Terms *terms, Term number, Term of);
/* The first family that has a sufficient set decides. The more one confines the launch, the later it comes. */
Conditions search_families(Guesser *guesser);

/* weaken.c */
Conditions minimised(Guesser *guesser, Conditions set);
