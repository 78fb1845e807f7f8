/* The report of `advise`. docs/advise.md describes its JSON. */
#pragma once

#include "advise/advise.h"
#include "report/report.h"

/* One entry of "kernels". */
json_t *report_advice(Places *places, const Workload *workload, const Advice *advice);
void report_print_advice(Printer *printer, const json_t *entry);
