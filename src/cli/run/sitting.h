/* What `run` and `advise` share: compiling each job in turn, and printing the report in either format. */
#pragma once

#include "cli/jobs/job.h"
#include "report/report.h"

typedef struct Sitting Sitting;

/* Adds an entry for each kernel with sitting_add. The arena lasts as long as the job. */
typedef Failure JobHandler(Sitting *sitting, Places *places, const Job *job, const Kernels *selected);

struct Sitting {
    const Options *options;
    JobHandler *handle;
    void (*print)(Printer *printer, const json_t *entry);
    Printer printer;
    json_t *kernels, *errors;
    Status status;
};

/* Takes over the entry. */
void sitting_add(Sitting *sitting, const Job *job, json_t *entry, Status status);
/* Needs only the first three fields. */
Status sitting_run(Sitting sitting);
