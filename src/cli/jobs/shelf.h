/* Keeps the compiled sources of a launch file, each of which many launches share. */
#pragma once

#include "cli/jobs/job.h"

typedef struct {
    const char *path, *flags;
    Kernels kernels;
    Library library;
} Shelved;

/* Zeroed, it is empty. Its owner frees the arena. */
typedef struct {
    Arena arena;
    VEC(Shelved) sources;
} Shelf;

/* As job_compile. What a launch's job gives lasts until the next call; any other job uses `arena`. */
Failure shelf_compile(Shelf *shelf, Arena *arena, Job *job, Kernels *kernels);
