/* The names of things, in each language's own words. */
#pragma once

#include "ir/launch.h"

typedef struct {
    Language language;
    const char *name, *title; /* `opencl`, `OpenCL` */
    const char *extensions[3];
    const char *markers[3]; /* words that give the language away, where the file's name does not */
    const char *thread, *warp, *group, *shared;
    const char *local_size, *num_groups, *global_size; /* the sizes of a launch */
    bool source_fixes_local_size;
    const char *shared_barrier, *global_barrier; /* statements */
} Words;

extern const Words language_words[];
extern const size_t language_count;

const Words *words_for(Language language);
/* These give nullptr if no language fits. */
const Words *words_by_name(const char *name);
const Words *words_by_extension(const char *path);
const Words *words_by_content(const char *source);

const char *words_space(const Words *words, Space space);

/* "7" or "(7, 2)": as many dimensions as `sizes` uses. */
const char *words_coordinates(Arena *arena, const uint64_t values[3], const uint64_t sizes[3]);
/* "thread (3, 1) of block 2" */
const char *words_thread(Arena *arena, const Words *words, const Launch *launch, const Thread *thread);
/* A scalar as the source would write it. */
const char *words_value(Arena *arena, Type type, bool is_unsigned, uint64_t bits);
