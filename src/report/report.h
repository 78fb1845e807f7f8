/* Reports. Each is built as the JSON of docs/reports.md, and the text is drawn from that JSON alone. */
#pragma once

#include "report/places.h"
#include "verify/verify.h"

/* The members that name a kernel, with which every command's entry begins. */
json_t *report_heading(Places *places, const Kernel *kernel);
/* One entry of "kernels". A contradiction or an internal error reads as `unknown`. */
json_t *report_kernel(Places *places, const Kernel *kernel, const Problem *problem, const Outcome *outcome);
/* One entry of a kernel's "findings". */
json_t *report_finding(Places *places, const Kernel *kernel, const Semantics *semantics, const Finding *finding);

typedef struct {
    FILE *out;
    bool colour;
    bool verbose;         /* say how each verdict was reached */
    bool silent;          /* say nothing of verified kernels */
    uint64_t error_limit; /* findings to show in all, or 0 for no limit */
    uint64_t kernels_shown, findings_shown, findings_hidden;
} Printer;

/* Colour is on for a terminal, unless NO_COLOR is set. */
Printer report_printer(FILE *out);
/* Instantiations of one kernel that say the same are printed once. */
void report_print_kernels(Printer *printer, const json_t *kernels);
void report_print_finding(Printer *printer, const json_t *finding, bool is_error);
/* An entry of "errors". */
void report_print_error(Printer *printer, const json_t *error);
/* `level` is "error", "warning" or "note". */
void report_print_message(Printer *printer, const char *level, const char *message);
/* The closing count of verdicts, if there are several kernels. */
void report_print_summary(Printer *printer, const json_t *kernels);
