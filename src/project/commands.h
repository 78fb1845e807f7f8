/* Compiler commands, from a build or a project file. They are translated and never run, and only the flags that shape
 * the source are kept, so a command from anywhere is safe to read. */
#pragma once

#include "base/arena.h"

typedef struct {
    Strings flags;  /* as Source.compiler_flags takes them, with absolute paths */
    Strings others; /* the words that were left out */
    bool is_cuda;   /* it says `-x cu` */
} Translation;

/* Paths in `words` start at `folder`. nullptr, or what is wrong. */
const char *commands_translate(Arena *arena, Strings words, const char *folder, Translation *translation);

typedef struct {
    const char *path; /* absolute */
    Strings flags;
} BuildEntry;
typedef VEC(BuildEntry) BuildEntries;

/* The CUDA entries of a compile_commands.json, or of the one in a folder, each once. nullptr, or what is wrong. */
const char *commands_read_database(Arena *arena, const char *path, BuildEntries *entries);
