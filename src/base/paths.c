#include "base/paths.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *paths_program_folder(Arena *arena)
{
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    return length > 0 ? dirname(arena_strndup(arena, program, (size_t)length)) : ".";
}

const char *paths_data(Arena *arena, const char *folder)
{
    static const char *const roots[] = {"share", GRIDPROOF_DATA_FROM_BIN}; /* built, installed */
    const char *program_folder = paths_program_folder(arena);
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        char resolved[PATH_MAX];
        if (realpath(arena_printf(arena, "%s/%s/%s", program_folder, roots[i], folder), resolved))
            return arena_strdup(arena, resolved);
    }
    return nullptr;
}
