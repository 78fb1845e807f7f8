/* From a source file to the IR of each kernel in it. */
#pragma once

#include "ir/ir.h"

typedef enum { ANNOTATIONS_ALL, ANNOTATIONS_ONLY_REQUIRES, ANNOTATIONS_NONE } Annotations;

/* What a program is compiled against, cheapest first. */
typedef enum {
    LIBRARY_LEAN, /* CUDA: only the names that it uses, and our stand-ins for the C library. OpenCL: version 1.2 */
    LIBRARY_FULL, /* CUDA: the whole prelude, the system's libraries and the toolkit's host API. OpenCL: version 2.0 */
    LIBRARY_TOOLKIT, /* the installed CUDA toolkit's headers, in place of ours */
} Library;

typedef struct {
    const char *path; /* as the user wrote it; locations in the file carry this name */
    const char *text; /* if not nullptr, stands in for the contents of `path` */
    size_t text_length;
    Language language;
    Strings compiler_flags; /* -I, -D and the like, a word each */
    Annotations annotations;
    uint32_t pointer_bits;
    FILE *dump_llvm;       /* if not nullptr, gets the LLVM IR as it is before lowering */
    bool verbose;          /* print the commands that are run */
    bool read_launches;    /* look for Kernel.launches in the host code */
    bool only_preprocess;  /* give Unit.preprocessed, and no kernels */
    Library first_library; /* those before it are not tried */
    bool keeps_library;    /* nor are those after it */
    bool colour;           /* in diagnostics */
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
    const char *preprocessed; /* for the device, and any for the host; nullptr for a shader */
    Library library;          /* the first that served */
    Strings defaulted;        /* the templates that nothing instantiates, and that need no arguments */
} Unit;

/* Keeps the source order. */
void unit_add_kernel(Arena *arena, Unit *unit, Kernel *kernel);

/* The `.cu` files that a source includes whatever its flags are, and that launch nothing themselves. It may miss some.
 */
Strings frontend_included_parts(Arena *arena, const char *path);

Unit frontend_compile(Arena *arena, const Source *source);
