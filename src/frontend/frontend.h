/* From a source file to the IR of each kernel in it. */
#pragma once

#include "ir/ir.h"

typedef enum { ANNOTATIONS_ALL, ANNOTATIONS_ONLY_REQUIRES, ANNOTATIONS_NONE } Annotations;

typedef struct {
    const char *path; /* as the user wrote it; locations in the file carry this name */
    const char *text; /* if not NULL, stands in for the contents of `path` */
    size_t text_length;
    Language language;
    Strings compiler_flags; /* -I, -D and the like, a word each */
    Annotations annotations;
    uint32_t pointer_bits;
    FILE *dump_llvm;      /* if not NULL, gets the LLVM IR as it is before lowering */
    bool verbose;         /* print the commands that are run */
    bool read_launches;   /* look for Kernel.launches in the host code */
    bool only_preprocess; /* give Unit.preprocessed, and no kernels */
    bool colour;          /* in diagnostics */
} Source;

typedef enum {
    UNIT_INTERNAL_ERROR, /* our own fault */
    UNIT_NO_COMPILER,    /* `diagnostics` says what to install */
    UNIT_DOES_NOT_COMPILE,
    UNIT_READY,
} UnitStatus;

typedef struct {
    UnitStatus status;
    const char *diagnostics;  /* text for the user, or "" */
    VEC(Kernel *) kernels;    /* in source order; one that cannot be lowered has an UNSUPPORTED instruction */
    const char *preprocessed; /* each way in which the source is compiled; NULL for a shader */
} Unit;

/* Keeps the source order. */
void unit_add_kernel(Arena *arena, Unit *unit, Kernel *kernel);

Unit frontend_compile(Arena *arena, const Source *source);
