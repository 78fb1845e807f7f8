/* The reports of `run` and `replay`. docs/run.md describes their JSON. */
#pragma once

#include "emulate/emulate.h"
#include "report/report.h"

typedef struct {
    const Kernel *kernel;
    const Semantics *semantics;
    const Input *input;
    const Buffer *buffers;
    bool has_data; /* which a witness cannot carry */
    const Run *run;
} Execution;

/* One entry of "kernels", less its "buffers". */
json_t *report_execution(Places *places, const Execution *execution);
void report_print_execution(Printer *printer, const json_t *entry);

/* Runs a finding's input again, and gives the last `most_steps` (0 for all) steps of its threads up to the fault.
 * nullptr if the fault does not happen. */
json_t *report_replay(Places *places, const Kernel *kernel, const Semantics *semantics, const Finding *finding,
                      uint32_t most_steps);
void report_print_replay(Printer *printer, const json_t *replay);
