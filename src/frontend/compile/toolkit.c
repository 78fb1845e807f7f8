/* The installed CUDA toolkit. */
#include <stdlib.h>
#include <unistd.h>

#include "frontend/compile/clang.h"

const char *toolkit_find(Arena *arena)
{
    const char *folder = getenv("CUDA_PATH");
    if (!folder || !*folder)
        folder = "/usr/local/cuda";
    return access(arena_printf(arena, "%s/include/cuda_runtime.h", folder), R_OK) == 0 ? folder : nullptr;
}

Strings toolkit_headers(const Compilation *compilation, const char *patterns)
{
    Arena *arena = compilation->arena;
    Strings headers = {};
    VEC_EACH (name, compilation->scan.missing)
        if (compilation->toolkit && words_match(patterns, *name) &&
            (access(arena_printf(arena, "%s/include/%s", compilation->toolkit, *name), R_OK) == 0 ||
             access(arena_printf(arena, "%s/include/cccl/%s", compilation->toolkit, *name), R_OK) == 0))
            VEC_PUSH(arena, headers, *name);
    return headers;
}
