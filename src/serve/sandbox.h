/* Runs the verifier on a stranger's source, in a process that can read nothing but the tools that it needs. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

typedef struct {
    const char *verifier; /* the path of the program */
    int ruleset;          /* Landlock's */
    void *filter;         /* libseccomp's */
} Sandbox;

/* Returns nullptr, or why this system cannot confine a check. */
const char *sandbox_create(Arena *arena, Sandbox *sandbox);
void sandbox_free(Sandbox *sandbox);
/* Starts the verifier with these arguments and `input` as its standard input, and sets `output` to a pipe from its
 * standard output. Returns -1 on failure. */
pid_t sandbox_start(const Sandbox *sandbox, const Strings *arguments, Text input, int *output);
/* Ends such a process, and all that it started. */
void sandbox_kill(pid_t pid);
