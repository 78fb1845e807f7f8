/* Findings that the user has decided to live with: by a comment beside them, or in a baseline. They work on a report's
 * "kernels". A waiver changes no verdict: it only keeps a kernel out of the exit status. */
#pragma once

#include "report/places.h"

/* What a waiver can be given for: each finding, or a kernel with no proof and no finding. A new array. */
json_t *kernel_complaints(json_t *kernel);
/* The rule of a finding, or "unknown" for a kernel. */
const char *complaint_rule(const json_t *complaint);
/* What identifies a complaint wherever its lines move. Paths start at `folder`, which is absolute. */
json_t *complaint_identity(Arena *arena, json_t *kernel, const json_t *complaint, const char *folder);

/* Gives each complaint that a comment covers a "waiver". Appends a message for each malformed comment that it meets. */
void waivers_from_comments(Places *places, json_t *kernels, json_t *messages);

typedef struct {
    const char *folder;
    json_t *verdicts; /* by identity */
} Baseline;

/* These give nullptr, or what went wrong. */
const char *baseline_read(Arena *arena, const char *path, Baseline *baseline);
const char *baseline_write(Arena *arena, const char *path, json_t *kernels, size_t *count);
void waivers_from_baseline(const Baseline *baseline, json_t *kernels);

/* Sets "waived" on each kernel all of whose complaints have a waiver. */
void waivers_settle(json_t *kernels);
