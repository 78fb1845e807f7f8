/* --accept: writes one kernel's conditions into the project file. */
#pragma once

#include "cli/jobs/job.h"
#include "verify/sites.h"

/* In a worker: verifies the kernel again under its conditions as they read back. Notes in the entry why they cannot be
 * accepted, or the project file that they belong in. */
void accept_try(Arena *arena, const Job *job, const Kernel *kernel, const Problem *problem, const Outcome *outcome,
                json_t *entry);
/* Takes the entries of all its instantiations. Gives in *message what was done. */
Failure accept_write(Arena *arena, const char *name, const json_t *kernels, const char **message);
