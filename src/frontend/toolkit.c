/* The installed CUDA toolkit, for programs that need more than our headers, and the cache of its precompiled form. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/clang.h"

enum { MAX_CACHED = 16 };

const char *toolkit_find(Arena *arena)
{
    const char *folder = getenv("CUDA_PATH");
    if (!folder || !*folder)
        folder = "/usr/local/cuda";
    return access(arena_printf(arena, "%s/include/cuda_runtime.h", folder), R_OK) == 0 ? folder : NULL;
}

Strings toolkit_headers(const Compilation *compilation)
{
    Arena *arena = compilation->arena;
    Strings headers = {0};
    VEC_EACH (name, compilation->scan.missing)
        if (access(arena_printf(arena, "%s/include/%s", compilation->toolkit, *name), R_OK) == 0 ||
            access(arena_printf(arena, "%s/include/cccl/%s", compilation->toolkit, *name), R_OK) == 0)
            VEC_PUSH(arena, headers, *name);
    return headers;
}

static uint64_t mix(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

static const char *cache_folder(Arena *arena)
{
    const char *root = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!root || *root != '/')
        root = home && *home ? arena_printf(arena, "%s/.cache", home) : NULL;
    if (!root)
        return NULL;
    const char *folder = arena_printf(arena, "%s/gridproof", root);
    mkdir(root, S_IRWXU);
    mkdir(folder, S_IRWXU);
    return folder;
}

static void evict_oldest(Arena *arena, const char *folder)
{
    glob_t found;
    if (glob(arena_printf(arena, "%s/toolkit-*.pch", folder), 0, NULL, &found) != 0)
        return;
    const char *oldest = NULL;
    time_t oldest_time = 0;
    for (size_t i = 0; i < found.gl_pathc && found.gl_pathc >= MAX_CACHED; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) == 0 && (!oldest || status.st_mtime < oldest_time)) {
            oldest = found.gl_pathv[i];
            oldest_time = status.st_mtime;
        }
    }
    if (oldest)
        unlink(oldest);
    globfree(&found);
}

/* The file gets its name only once it is whole. */
static void precompile(Compilation *compilation, const char *folder, const char *path)
{
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    Compiled compiled = clang_precompile(compilation);
    if (compiled.status == UNIT_READY && write(file, compiled.bitcode, compiled.size) == (ssize_t)compiled.size) {
        evict_oldest(compilation->arena, folder);
        linkat(AT_FDCWD, arena_printf(compilation->arena, "/proc/self/fd/%d", file), AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    }
    close(file);
}

static const char *precompiled_path(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    const Flags *flags = &compilation->flags;
    const char *folder = cache_folder(arena);
    if (!folder || compilation->source->only_preprocess || flags->forced_includes.count)
        return NULL;
    uint64_t hash = mix(0, arena_printf(arena, "%s %s %s %s %u", compilation->toolkit, compilation->headers, flags->gpu,
                                        flags->standard ? flags->standard : "", compilation->source->pointer_bits));
    hash = mix(hash, compilation->for_host ? "host" : "");
    Strings headers = toolkit_headers(compilation);
    VEC_EACH (name, headers)
        hash = mix(hash, *name);
    VEC_EACH (word, flags->words)
        hash = mix(hash, *word);
    const char *path = arena_printf(arena, "%s/toolkit-%016llx.pch", folder, (unsigned long long)hash);
    if (access(path, R_OK) != 0)
        precompile(compilation, folder, path);
    return access(path, R_OK) == 0 ? path : NULL;
}

/* Clang refuses a precompiled header that is older than what went into it. */
Compiled toolkit_compile(Compilation *compilation)
{
    compilation->library = LIBRARY_TOOLKIT;
    const char *precompiled = compilation->precompiled = precompiled_path(compilation);
    Compiled compiled = clang_compile(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || !precompiled)
        return compiled;
    compilation->precompiled = NULL;
    compiled = clang_compile(compilation);
    if (compiled.status == UNIT_READY)
        unlink(precompiled);
    return compiled;
}
