/* What the project file and a launch file state of each kernel. */
#pragma once

#include "cli/jobs/job.h"

/* Reads a project file, and checks the values of its kernels' settings. */
Failure settings_load(Arena *arena, const char *path, Project *project);
/* As job_bind, with those statements too. May replace the kernel with a copy. */
Failure settings_bind(Arena *arena, const Job *job, const Kernel **kernel, Problem *problem);
