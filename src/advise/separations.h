/* Which barriers one run shows to be needed, which spares a proof without each. */
#pragma once

#include "advise/profile.h"

typedef uint32_t BarrierSet; /* a bit for each place in the source */

/* Each set is all that comes between two accesses that conflict, so the barriers of a set cannot all go. */
typedef VEC(BarrierSet) Separations;

/* `sets` has the bit of each instruction that may go, and 0 for the others. The result may lack any separation. */
Separations separations_find(Arena *arena, const Workload *workload, const BarrierSet *sets);
bool separations_allow(const Separations *separations, BarrierSet removed);
