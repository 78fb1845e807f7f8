/* --cache: check_job, unless an earlier run has the answer. */
#pragma once

#include "cli/check.h"

/* `program` is from cache_open. */
json_t *cached_check_job(const Options *options, const char *program, Job job, Tally *tally, Link *link);
