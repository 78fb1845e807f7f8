/* What costly attempts on one instantiation of a template leave for the next. It only chooses what to try: every proof
 * and every fault is still found anew. */
#pragma once

#include "verify/verify.h"

typedef struct Experience Experience;

/* Lives as long as the arena. */
Experience *experience_new(Arena *arena);
/* Whether an earlier instantiation spent much on this step, and got no proof of any kind. */
bool experience_was_in_vain(const Kernel *kernel, const Problem *problem);
void experience_note(const Kernel *kernel, const Problem *problem, const Outcome *outcome);
