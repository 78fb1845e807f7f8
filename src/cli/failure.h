/* What stops a file or a kernel from getting a verdict, and the exit status that goes with it. */
#pragma once

#include "cli/options.h"
#include "report/json.h"

typedef struct {
    Status status; /* STATUS_OK if nothing failed */
    const char *message;
    const char *diagnostics; /* the compiler's, or nullptr */
} Failure;

[[gnu::format(printf, 3, 4)]] Failure failure_of(Arena *arena, Status status, const char *format, ...);
/* An entry of the report's "errors". `file` may be nullptr. */
json_t *failure_json(const Failure *failure, const char *file);
/* Prints to standard error, and returns the status. */
Status failure_print(const Failure *failure);
Status status_worst(Status a, Status b);
