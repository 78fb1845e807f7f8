/* Running glslang. Its optimiser is off, for HLSL too, since that would delete and merge accesses. */
#pragma once

#include "base/text.h"
#include "frontend/frontend.h"

typedef struct {
    UnitStatus status;
    const char *diagnostics;
    const char *compiled_path; /* what the modules call the source */
    VEC(Text) modules;         /* one for each entry point */
} Translation;

Translation glslang_translate(Arena *arena, const Source *source, const char *text);

/* annotations.c: the macros that stand for annotations, a line each. */
const char *annotation_definitions(Arena *arena, Language language, Annotations annotations);
