/* --cache: check_job, unless an earlier run has the answer. */
#pragma once

#include "cli/verify/check.h"

/* `program` is from cache_open. */
json_t *cached_check_job(Checker *checker, const char *program, Job job, Link *link);
