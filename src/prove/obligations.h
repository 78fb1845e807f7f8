/* The questions that a summary raises. If none can be answered with yes, the kernel is safe. */
#pragma once

#include "prove/summary.h"

/* A second thread is a renaming of the first. */
typedef enum { TWIN_LOCKED = 0, TWIN_OWN_COUNTERS = 1, TWIN_OWN_GROUP = 2, TWIN_COUNT = 4 } TwinKind;

typedef struct {
    TwinKind kind;
    Substitution names;
    Term local_id[3], group_id[3];
} Twin;

/* A question that was not answered with no. */
typedef struct {
    Rule rule;
    const char *gap; /* if not nullptr, what has no model; the rule is then meaningless */
    const Access *accesses[2];
    ValueId insts[2];
    TermList formulas;
    Term differs;      /* of a race: the one among them that says that it is not benign */
    Model *model;      /* nullptr if the deciders gave up */
    const Twin *other; /* the second thread, if there is one */
} Doubt;

/* What raises no doubt, so that there is no proof: whatever has no model, and the likes of some doubts. */
typedef struct {
    bool of_gaps;
    VEC(Doubt) likes; /* of the same rule, and on the same object or else line; any divergence is like any other */
} Waiver;

typedef struct {
    Summary *summary;
    Terms *terms;
    Effort effort;
    uint32_t most_doubts;
    VEC(Doubt) doubts;
    Waiver waiver;
    bool stopped; /* at `most_doubts`, or for their size: there may be more */
    uint32_t count;
    int64_t work;    /* that the summary and its questions took, for a caller that notes it */
    TermMap settled; /* questions that are impossible, or beyond the algebra */
    Twin twins[TWIN_COUNT];
    bool *is_partial; /* for each meeting: threads that have left may miss it */
} Obligations;

void obligations_init(Obligations *obligations, Summary *summary);
/* Asks every question anew, but for those that are settled. True if that leaves no doubt. */
bool obligations_discharge(Obligations *obligations, Effort effort, uint32_t most_doubts);

/* What the last discharge returned. */
bool obligations_are_met(const Obligations *obligations);

/* For the files that raise them. */

Term twin_term(Obligations *obligations, TwinKind kind, Term term);
Term twin_is_other_thread(Obligations *obligations, TwinKind kind);
Term twin_is_in_same_warp(Obligations *obligations, TwinKind kind);
Term twin_is_in_other_group(Obligations *obligations, TwinKind kind);
/* Whether `first`, by the first thread, comes before the twin's `second` in the order of the program. */
Term twin_comes_later(Obligations *obligations, TwinKind kind, const Event *first, const Event *second);
void doubt_require(Obligations *obligations, Doubt *doubt, Term formula);
/* Requires `guard` of the twin, with what is known of a thread that has evaluated the terms. */
void doubt_require_of_twin(Obligations *obligations, Doubt *doubt, TwinKind kind, Term guard, const Term *terms,
                           uint32_t count);
/* A quick try, which raises no doubt. */
bool obligations_glance(Obligations *obligations, const Doubt *doubt);
/* True if it is impossible. Else it is added to the doubts, if `record` is set. */
bool obligations_ask(Obligations *obligations, Doubt doubt, bool record);

/* Asks whether one thread can have `guard` true and `holds` false. */
void obligations_check(Obligations *obligations, Doubt doubt, Term guard, Term holds);

Term mask_names_lane(Terms *terms, Term mask, Term lane);
void check_convergence(Obligations *obligations);
void check_races(Obligations *obligations);
/* A size limit on a counter must leave room for what the kernel itself adds. This comes last, as races add limits. */
void check_counter_limits(Obligations *obligations);
