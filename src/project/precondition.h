/* Preconditions as text: the conditions that a report prints, and a project file states. */
#pragma once

#include "ir/problem.h"

typedef struct {
    const char *message; /* nullptr if all is well */
    uint32_t index;      /* of the text at fault */
} Misreading;

/* Replaces `*kernel` with a copy that assumes the texts. Those about a buffer's contents go into the problem. */
Misreading preconditions_apply(Arena *arena, Strings texts, const Kernel **kernel, Problem *problem);
