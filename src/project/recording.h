/* From the log that src/capture writes to a launch file, with the programs' sources beside it. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *path;
    size_t count;      /* of distinct launches */
    Strings omissions; /* what could not be recorded */
} Recording;

/* nullptr, or what went wrong. To have no launch is wrong, and leaves an earlier recording alone. */
const char *recording_convert(Arena *arena, const char *log, const char *folder, Recording *recording);
