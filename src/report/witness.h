/* A confirmed finding as JSON that stands alone, and back again. docs/reports.md describes the format. */
#pragma once

#include "frontend/frontend.h"
#include "report/json.h"
#include "verify/verify.h"

json_t *witness_json(Arena *arena, const Source *source, const Kernel *kernel, const Semantics *semantics,
                     const Finding *finding);

/* Reading takes two steps, with frontend_compile between them. Each returns nullptr, or what is wrong with the witness.
 * `instance` is the Kernel.instance to look for. Strings are copied into the arena. */
const char *witness_read_source(Arena *arena, const json_t *witness, Source *source, const char **instance,
                                Semantics *semantics);
/* Gives the input and the fault that it showed, less Fault.arrived. */
const char *witness_read_finding(Arena *arena, const json_t *witness, const Kernel *kernel, Finding *finding);
