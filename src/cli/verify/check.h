/* Verifies the kernels of one job, in a worker. */
#pragma once

#include "cli/jobs/shelf.h"
#include "cli/verify/pool.h"

/* Counters that all the processes of a run share. */
typedef struct {
    atomic_int spare_workers;
    atomic_uint kernels_found, kernels_done;
} Tally;

/* What lasts from one job of a worker to its next. */
typedef struct {
    const Options *options;
    Tally *tally;
    Shelf shelf;
} Checker;

/* Gives {"kernels": [...], "errors": [...], "names": [[name, instance] of every kernel in the file], "library": the
 * Library that it was compiled against}. */
json_t *check_job(Checker *checker, Job job, Link *link);
/* Adds to such a report, or to its last checkpoint, what it means that the task did not finish. */
void check_note_death(const Options *options, const Job *job, const TaskResult *result, json_t *report);
json_t *check_empty_report(void);
