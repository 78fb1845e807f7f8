/* Searches for a few edits to the source under which a faulty kernel is verified. */
#pragma once

#include "cli/jobs/job.h"
#include "report/places.h"
#include "verify/sites.h"

/* The "fix" of a kernel's report, or nullptr if none was found in about `seconds` of processor time. */
json_t *fix_search(const Job *job, Places *places, const Judgement *judgement, double seconds);
