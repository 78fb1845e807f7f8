/* When barriers leave two accesses unordered. Each formula may be true too often, never too seldom. */
#pragma once

#include "prove/obligations.h"

/* The meetings that a phase may be, by their index plus 1; 0 is the start. */
Range phase_span(Term phase);
bool clock_has_partial_meetings(const Obligations *obligations, State clock);
/* `b` is by the twin. */
Term phase_unordered(Obligations *obligations, TwinKind kind, State clock, const Access *a, const Access *b);
/* The asynchronous `copy` may still be under way at the twin's `other`, which comes after it. */
Term phase_is_pending(Obligations *obligations, const Access *copy, const Access *other);
/* What follows for the offsets of `a` and the twin's `b` from each addition to a counter seeing another value
 * (tickets.c). This one is never true too seldom either: it holds in every run. */
Term tickets_are_distinct(Obligations *obligations, TwinKind kind, const Access *a, const Access *b);
/* Holds of `a` and `b`, in different groups, unless a counter of finished groups orders them (handoff.c). */
Term handoffs_leave_unordered(Obligations *obligations, const Access *a, const Access *b);
/* Holds only if one lock protects both (locks.c). */
Term locks_order(Obligations *obligations, TwinKind kind, const Access *a, const Access *b);
