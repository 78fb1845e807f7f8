/* Makes in a kernel's IR the change that some edits would make in its source, which takes no compiler. It goes by
 * lines alone and may be wrong either way, so it only chooses which edits are worth compiling. */
#pragma once

#include "report/edits.h"

typedef struct {
    const Kernel *kernel;  /* nullptr if some edit cannot be mimicked */
    const ValueId *places; /* the new number of each instruction */
    bool is_idle; /* some edit is to a line that has no such code, or asks for an atomic that no language has */
} Mimicry;

Mimicry edits_mimic(Arena *arena, const SourceFile *file, const Kernel *kernel, const Edits *edits);
