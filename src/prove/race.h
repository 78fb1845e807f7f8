/* What the search for races (race.c) shares with the rules for benign ones (benign.c). In each pair, the twin makes
 * `b`. */
#pragma once

#include "prove/obligations.h"

typedef enum { PAIRING_IN_GROUP, PAIRING_ACROSS_GROUPS } Pairing;

/* The questions about one object, for one pairing. */
typedef struct {
    Obligations *obligations;
    Terms *terms;
    Pairing pairing;
    TwinKind kind;
    State clock;
    bool has_partial_meetings, has_warp_syncs;
} Pass;

/* `gap` is the first offset less the second. */
Term bytes_overlap(Terms *terms, Term gap, Term first_bytes, Term second_bytes);
Term gap_between(const Pass *pass, const Access *a, const Access *b);
/* Whether a shader has left one of them without the coherence that barriers, locks and hand-offs need. */
bool are_incoherent(const Pass *pass, const Access *a, const Access *b);
/* That both are made, and that the two formulas hold. The first stays first. */
Doubt doubt_about(const Pass *pass, const Access *a, const Access *b, Term overlaps, Term unordered);

/* False only where the pair is benign. */
Term data_differs(const Pass *pass, const Access *a, const Access *b, Term gap);
/* For a doubt that requires that already: true only if each race that it allows is benign, or there is none. */
bool is_benign_otherwise(const Pass *pass, Doubt doubt);
