/* Which files of a project are checked, and with which flags. */
#pragma once

#include "cli/jobs/job.h"

/* Adds a job for each source in a folder, or in the build's database. */
Failure project_add_folder(const Options *options, const char *folder, const Job *defaults, Jobs *jobs);
Failure project_add_build(const Options *options, const Job *defaults, Jobs *jobs);
/* Gives each job its project file, and drops those that are excluded or belong to another shard. */
Failure project_settle_jobs(const Options *options, Jobs *jobs);
