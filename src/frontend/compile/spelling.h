/* How nvcc, Clang, glslc and clBuildProgram spell their flags, and the one spelling that we keep of each. */
#pragma once

#include "base/arena.h"

typedef enum {
    FLAG_OTHER, /* one word that we do not know */
    /* These shape the source, and do nothing else. */
    FLAG_FOLDER,
    FLAG_QUOTE_FOLDER,
    FLAG_SYSTEM_FOLDER,
    FLAG_FORCED_INCLUDE,
    FLAG_DEFINE,
    FLAG_UNDEFINE,
    FLAG_STANDARD,
    FLAG_CL_STANDARD,
    FLAG_CL_RELAXED_MATH,
    FLAG_CL_SINGLE_CONSTANTS,
    FLAG_TARGET_ENV,
    FLAG_GPU,
    FLAG_RELOCATABLE,
    FLAG_INSTANTIATE,
    /* These occur in a build's commands. */
    FLAG_OPTIONS_FILE,
    FLAG_HOST_OPTIONS,
    FLAG_LANGUAGE,
    FLAG_FOR_ANOTHER_TOOL,
} FlagKind;

typedef struct {
    FlagKind kind;
    const char *word;  /* as it was written, less a value that is the next word */
    const char *value; /* "" if it takes none; nullptr if the words end first */
    bool is_two_words;
} Flag;

typedef VEC(Flag) FlagList;

FlagList flags_read(Arena *arena, Strings words);
/* Appends one that shapes the source in our spelling, and any other as it was written. */
void flag_write(Arena *arena, Strings *words, Flag flag);

static inline bool flag_shapes_source(FlagKind kind)
{
    return kind >= FLAG_FOLDER && kind <= FLAG_INSTANTIATE;
}

static inline bool flag_is_folder(FlagKind kind)
{
    return kind >= FLAG_FOLDER && kind <= FLAG_SYSTEM_FOLDER;
}

static inline bool flag_is_macro(FlagKind kind)
{
    return kind == FLAG_DEFINE || kind == FLAG_UNDEFINE;
}
