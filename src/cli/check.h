/* Verifies the kernels of one job, in a worker. */
#pragma once

#include "cli/job.h"
#include "cli/pool.h"

/* Counters that all the processes of a run share. */
typedef struct {
    atomic_int spare_workers;
    atomic_uint kernels_found, kernels_done;
} Tally;

/* Gives {"kernels": [...], "errors": [...], "names": [[name, instance] of every kernel in the file]}. */
json_t *check_job(const Options *options, Job job, Tally *tally, Link *link);
/* Adds to such a report, or to its last checkpoint, what it means that the task did not finish. */
void check_note_death(const Options *options, const Job *job, const TaskResult *result, json_t *report);
json_t *check_empty_report(void);
