/* Reads the user's source, and gets it ready for Clang. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "frontend/compile/clang.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

const char *source_read(Compilation *compilation)
{
    const Source *source = compilation->source;
    Text text = {source->text, source->text_length};
    bool is_read = source->text || text_read_file(compilation->arena, source->path, MAX_SOURCE_BYTES, &text);
    if (is_read ? text.length > MAX_SOURCE_BYTES : errno == EFBIG)
        return arena_printf(compilation->arena, "it is larger than the limit of %d MiB", MAX_SOURCE_BYTES >> 20);
    if (!is_read)
        return strerror(errno);
    compilation->text = text.bytes;
    compilation->length = text.length;
    if (compilation->length >= strlen(BYTE_ORDER_MARK) &&
        memcmp(compilation->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        compilation->text += strlen(BYTE_ORDER_MARK);
        compilation->length -= strlen(BYTE_ORDER_MARK);
    }
    return nullptr;
}

/* nvcc takes `__device__ __shared__` for a local variable, where Clang does not. It means just `__shared__`. */
static void blank_redundant_qualifiers(Compilation *compilation)
{
    static const char device[] = "__device__";
    char *text = arena_strndup(compilation->arena, compilation->text, compilation->length);
    for (char *at = strstr(text, device); at; at = strstr(at + 1, device)) {
        const char *next = at + strlen(device);
        if (starts_with(next + strspn(next, " \t"), "__shared__"))
            memset(at, ' ', strlen(device));
    }
    compilation->text = text;
}

/* Clang would take a leading dash for a flag, and its -remap-file ends a path at a semicolon. */
static void name_source(Compilation *compilation)
{
    const char *given = compilation->source->path, *slash = strrchr(given, '/');
    char *path = arena_printf(compilation->arena, "%s%s", given[0] == '-' || given[0] == '@' ? "./" : "", given);
    for (char *at = path; *at; at++)
        if (*at == ';' || *at == '"' || *at == '\n')
            *at = '_';
    if (slash && !strstr(path, arena_strndup(compilation->arena, given, slash - given))) {
        VEC_PUSH(compilation->arena, compilation->flags.words, "-iquote");
        VEC_PUSH(compilation->arena, compilation->flags.words, arena_strndup(compilation->arena, given, slash - given));
    }
    compilation->path = path;
}

static void scan_program(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    Scan *scan = &compilation->scan;
    *scan = (Scan){.arena = arena, .headers = compilation->headers};
    VEC_EACH (folder, compilation->flags.folders)
        VEC_PUSH(arena, scan->folders, *folder);
    VEC_PUSH(arena, scan->folders, arena_printf(arena, "%s/assert", compilation->headers));
    VEC_PUSH(arena, scan->folders, arena_printf(arena, "%s/lean", compilation->headers));
    VEC_PUSH(arena, scan->folders, arena_printf(arena, "%s/cuda", compilation->headers));
    VEC_EACH (definition, compilation->flags.definitions)
        scan_text(scan, "", *definition, strlen(*definition));
    VEC_EACH (file, compilation->flags.forced_includes) {
        const char *line = arena_printf(arena, "#include \"%s\"", *file);
        scan_text(scan, "", line, strlen(line));
    }
    scan_text(scan, compilation->source->path, compilation->text, compilation->length);
}

void source_prepare(Compilation *compilation)
{
    const Source *source = compilation->source;
    compilation->flags = flags_translate(compilation->arena, source->compiler_flags);
    blank_redundant_qualifiers(compilation);
    name_source(compilation);
    scan_program(compilation);
    if (source->language == LANGUAGE_CUDA)
        templates_instantiate(compilation);
}

Strings library_folders(const Compilation *compilation)
{
    const char *folders[] = {compilation->headers,     "/proc/self/fd/",    (CLANG_RESOURCES),
                             "/usr/include/",          "/usr/lib/gcc/",     "/usr/bin/../lib/gcc/",
                             compilation->precompiled, compilation->toolkit};
    Strings all = {};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folders[i])
            VEC_PUSH(compilation->arena, all, folders[i]);
    return all;
}

Strings frontend_included_parts(Arena *arena, const char *path)
{
    Arena scratch = {};
    Scan scan = {.arena = &scratch, .headers = ""};
    Text text;
    if (text_read_file(&scratch, path, MAX_SOURCE_BYTES, &text) && strstr(text.bytes, ".cu\""))
        scan_text(&scan, path, text.bytes, text.length);
    Strings sources = {};
    VEC_EACH (file, scan.always)
        if (fnmatch("*.cu", *file, 0) == 0 && text_read_file(&scratch, *file, MAX_SOURCE_BYTES, &text) &&
            !strstr(text.bytes, "<<<") && !strstr(text.bytes, "cudaLaunch"))
            VEC_PUSH(arena, sources, arena_strdup(arena, *file));
    arena_free(&scratch);
    return sources;
}
