/* What a project adds to the command line: its files, their flags, and what it states of each kernel. */
#pragma once

#include "cli/job.h"

/* Adds a job for each source in a folder, or in the build's database. */
Failure project_add_folder(const Options *options, const char *folder, const Job *defaults, Jobs *jobs);
Failure project_add_build(const Options *options, const Job *defaults, Jobs *jobs);
/* Gives each job its project file, and drops those that are excluded or belong to another shard. */
Failure project_settle_jobs(const Options *options, Jobs *jobs);
/* As job_bind, with all that the project and the launch file state. May replace the kernel with a copy. */
Failure project_bind(Arena *arena, const Job *job, const Kernel **kernel, Problem *problem);

const char *set_shard(Options *options, const Option *option, const char *value);
