/* Places in the user's files: their lines, and the expression that a location points at. */
#pragma once

#include "base/text.h"
#include "frontend/frontend.h"
#include "report/json.h"

enum { SOURCE_LIMIT = 16 << 20 }; /* bytes in one source file */

typedef struct {
    const char *path;
    Text text;       /* empty if the file cannot be read */
    VEC(Text) lines; /* without their line ends, or a byte-order mark */
} SourceFile;

/* Reads each file once, when it is first asked for. */
typedef struct {
    Arena *arena;
    const Source *source;
    VEC(SourceFile *) files;
} Places;

const SourceFile *places_file(Places *places, const char *path);
/* Lines count from 1. One that is not there is empty. */
Text places_line(const SourceFile *file, uint32_t line);
/* A location as docs/reports.md describes it, with its source line and the calls that lead to it. */
json_t *places_location(Places *places, const Kernel *kernel, LocId loc);
