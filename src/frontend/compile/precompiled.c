/* The cache of precompiled headers. One holds the fixed part of the prelude and the slow headers that a program
 * includes. Clang reads only what it needs of one, so there are few of them and each has plenty. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "frontend/compile/clang.h"

enum { MAX_CACHED_BYTES = 256 << 20, MAX_UNUSED_S = 30 * 24 * 60 * 60 };

/* A program that includes one of `triggers` gets all of `headers`. */
static const struct {
    const char *triggers, *headers;
} BUNDLES[] = {
    {"algorithm array chrono fstream functional iomanip iostream map memory mutex random sstream stdexcept string "
     "thread tuple unordered_map vector " TORCH_HEADERS,
     "algorithm array chrono cmath cstdint cstdio cstdlib cstring fstream functional iomanip iostream limits map "
     "memory mutex optional set sstream stdexcept string tuple unordered_map vector"},
};

Strings precompiled_headers(const Compilation *compilation)
{
    Arena *arena = compilation->arena;
    if (compilation->library == LIBRARY_TOOLKIT)
        return toolkit_headers(compilation, "*");
    Strings headers = {};
    for (size_t i = 0; i < COUNT_OF(BUNDLES); i++) {
        bool is_wanted = false;
        VEC_EACH (name, compilation->scan.missing)
            is_wanted |= words_match(BUNDLES[i].triggers, *name);
        char *rest = is_wanted ? arena_strdup(arena, BUNDLES[i].headers) : nullptr;
        while (rest)
            VEC_PUSH(arena, headers, strsep(&rest, " "));
    }
    Strings templates = toolkit_headers(compilation, TEMPLATE_LIBRARIES);
    VEC_EACH (name, templates)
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

static uint64_t mix_files(Arena *arena, uint64_t hash, const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, nullptr, &found) != 0)
        return hash;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status = {};
        stat(found.gl_pathv[i], &status);
        hash = mix(hash, arena_printf(arena, "%s %lld %lld.%ld", found.gl_pathv[i], (long long)status.st_size,
                                      (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    }
    globfree(&found);
    return hash;
}

/* Clang does not check that system headers are as they were, so the name does, by one file of each package. */
static uint64_t fingerprint(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    uint64_t hash =
        mix(0, arena_printf(arena, "%d %d %d %s %s %u", compilation->library, compilation->for_host,
                            compilation->flags.relocatable + compilation->kernels_launch, compilation->flags.gpu,
                            compilation->flags.standard ?: "", compilation->source->pointer_bits));
    hash = mix(hash, prelude_fixed_text(compilation));
    Strings headers = precompiled_headers(compilation);
    VEC_EACH (name, headers)
        hash = mix(hash, *name);
    VEC_EACH (word, compilation->flags.for_libraries)
        hash = mix(hash, *word);
    const char *patterns[] = {
        GRIDPROOF_CLANG,
        "/usr/include/stdlib.h",
        "/usr/include/c++/*/vector",
        arena_printf(arena, "%s/cuda/prelude/*", compilation->headers),
        arena_printf(arena, "%s/cuda/*.h", compilation->headers),
        arena_printf(arena, "%s/assert/*", compilation->headers),
        arena_printf(arena, "%s/include/cuda_runtime_api.h", compilation->toolkit ?: "/dev/null")};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        hash = mix_files(arena, hash, patterns[i]);
    return hash;
}

static const char *cache_folder(Arena *arena)
{
    const char *root = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!root || *root != '/')
        root = home && *home ? arena_printf(arena, "%s/.cache", home) : nullptr;
    if (!root)
        return nullptr;
    const char *folder = arena_printf(arena, "%s/gridproof", root);
    mkdir(root, S_IRWXU);
    mkdir(folder, S_IRWXU);
    return folder;
}

typedef struct {
    const char *path;
    struct stat status;
} Cached;

static int by_latest_use(const void *first, const void *second)
{
    time_t a = ((const Cached *)first)->status.st_mtime, b = ((const Cached *)second)->status.st_mtime;
    return (a < b) - (a > b);
}

/* Removes the files that were used longest ago, until `bytes` more will fit, and any that are long unused. */
static void make_room(Arena *arena, const char *folder, size_t bytes)
{
    glob_t found;
    if (glob(arena_printf(arena, "%s/*.pch", folder), 0, nullptr, &found) != 0)
        return;
    Cached *files = ARENA_ARRAY(arena, Cached, found.gl_pathc);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        files[i].path = found.gl_pathv[i];
        stat(files[i].path, &files[i].status);
    }
    qsort(files, found.gl_pathc, sizeof *files, by_latest_use);
    for (const Cached *file = files; file < files + found.gl_pathc; file++) {
        bytes += file->status.st_size;
        if (bytes > MAX_CACHED_BYTES || time(nullptr) - file->status.st_mtime > MAX_UNUSED_S) {
            unlink(file->path);
            unlink(arena_printf(arena, "%s.h", file->path));
        }
    }
    globfree(&found);
}

/* The file gets its name only once it is whole. */
static bool store(Arena *arena, const char *folder, const char *path, Text contents)
{
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return false;
    bool is_stored =
        write(file, contents.bytes, contents.length) == (ssize_t)contents.length &&
        (!linkat(AT_FDCWD, arena_printf(arena, "/proc/self/fd/%d", file), AT_FDCWD, path, AT_SYMLINK_FOLLOW) ||
         errno == EEXIST);
    close(file);
    return is_stored;
}

/* An empty file records that the headers do not compile by themselves. */
static void precompile(Compilation *compilation, const char *folder, const char *path)
{
    Arena *arena = compilation->arena;
    const char *prelude = prelude_fixed_text(compilation);
    if (!store(arena, folder, arena_printf(arena, "%s.h", path), (Text){prelude, strlen(prelude)}))
        return;
    compilation->precompiled = path;
    Compiled compiled = clang_precompile(compilation);
    make_room(arena, folder, compiled.size);
    if (compiled.status == UNIT_READY || strstr(compiled.diagnostics, "error: "))
        store(arena, folder, path, (Text){compiled.bitcode, compiled.status == UNIT_READY ? compiled.size : 0});
}

const char *precompiled_find(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    const char *folder = compilation->source->only_preprocess ? nullptr : cache_folder(arena);
    if (!folder)
        return nullptr;
    const char *path = arena_printf(arena, "%s/%016llx.pch", folder, (unsigned long long)fingerprint(compilation));
    if (utimensat(AT_FDCWD, path, nullptr, 0) != 0 && access(path, R_OK) != 0)
        precompile(compilation, folder, path);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size ? path : nullptr;
}
