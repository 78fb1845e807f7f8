#include "project/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/words.h"

enum { TEXT_LIMIT = 256 << 20 };

const char *path_absolute(Arena *arena, const char *folder, const char *path)
{
    char resolved[PATH_MAX];
    const char *joined = *path == '/' ? path : arena_printf(arena, "%s/%s", folder ? folder : ".", path);
    if (realpath(joined, resolved))
        return arena_strdup(arena, resolved);
    const char *slash = strrchr(joined, '/');
    if (slash == joined || strcmp(joined, "./.") == 0)
        return joined;
    return arena_printf(arena, "%s%s", path_absolute(arena, nullptr, arena_strndup(arena, joined, slash - joined)),
                        slash);
}

const char *path_folder(Arena *arena, const char *absolute)
{
    const char *slash = strrchr(absolute, '/');
    return slash && slash > absolute ? arena_strndup(arena, absolute, slash - absolute) : "/";
}

const char *path_relative(Arena *arena, const char *path, const char *folder)
{
    const char *up = "";
    for (; strcmp(folder, "/") != 0; folder = path_folder(arena, folder)) {
        size_t length = strlen(folder);
        if (strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]))
            return arena_printf(arena, "%s%s", up, path[length] ? path + length + 1 : ".");
        up = arena_printf(arena, "../%s", up);
    }
    return arena_printf(arena, "%s%s", up, path + 1);
}

const char *path_shown(Arena *arena, const char *absolute)
{
    const char *relative = path_relative(arena, absolute, path_absolute(arena, nullptr, "."));
    return strncmp(relative, "../", 3) == 0 || *relative == '-' ? absolute : relative;
}

bool path_matches(Arena *arena, const char *pattern, const char *relative)
{
    size_t length = strlen(pattern);
    char *trimmed = arena_strndup(arena, pattern, length - (length && pattern[length - 1] == '/'));
    bool is_anchored = strchr(trimmed, '/') != nullptr;
    trimmed += strncmp(trimmed, "./", 2) == 0 ? 2 : *trimmed == '/';
    for (const char *rest = relative; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : nullptr)
        if ((rest == relative || !is_anchored) && fnmatch(trimmed, rest, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A header is checked through the files that include it. */
static bool is_source(const FTSENT *entry)
{
    const char *extension = strrchr(entry->fts_name, '.');
    struct stat status;
    return words_by_extension(entry->fts_name) && strcmp(extension, ".cuh") != 0 &&
           stat(entry->fts_path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *files_find(Arena *arena, const char *folder, Strings *paths)
{
    FTS *walk =
        fts_open((char *[]){arena_strdup(arena, folder), nullptr}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    const char *error = walk ? nullptr : arena_printf(arena, "cannot read %s: %s", folder, strerror(errno));
    for (FTSENT *entry; !error && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "CMakeFiles") == 0))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            error = arena_printf(arena, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (is_source(entry))
            VEC_PUSH(arena, *paths, arena_strdup(arena, entry->fts_path + (strcmp(folder, ".") == 0 ? 2 : 0)));
    }
    if (walk)
        fts_close(walk);
    return error;
}

static const char *as_text(Arena *arena, const char *path, Text *text)
{
    if (memchr(text->bytes, 0, text->length))
        return arena_printf(arena, "%s is not UTF-8 text; save it as UTF-8", path);
    size_t mark = strncmp(text->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *text = (Text){text->bytes + mark, text->length - mark};
    return nullptr;
}

const char *files_read_text(Arena *arena, const char *path, Text *text)
{
    if (!text_read_file(arena, path, TEXT_LIMIT, text))
        return arena_printf(arena, "cannot read %s: %s", path, strerror(errno));
    return as_text(arena, path, text);
}

JsonFailure files_read_json(Arena *arena, const char *path, size_t flags, json_t **value)
{
    *value = nullptr;
    Text text;
    if (!text_read_operand(arena, path, TEXT_LIMIT, &text))
        return (JsonFailure){arena_printf(arena, "cannot read %s: %s", path, strerror(errno)), false};
    const char *message = as_text(arena, path, &text);
    json_error_t error;
    if (!message && !(*value = json_loadb(text.bytes, text.length, flags, &error)))
        message = arena_printf(arena, "%s:%d:%d: not valid JSON: %s", path, error.line, error.column, error.text);
    return (JsonFailure){message, true};
}

const char *files_write(Arena *arena, const char *path, const char *text)
{
    const char *target = path_absolute(arena, nullptr, path),
               *draft = arena_printf(arena, "%s.%d.new", target, getpid());
    struct stat old;
    bool exists = stat(target, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return arena_printf(arena, "cannot write %s: it is no ordinary file", path);
    FILE *out = fopen(draft, "wxe");
    bool is_written = out && fputs(text, out) >= 0 && (!exists || fchmod(fileno(out), old.st_mode & ACCESSPERMS) == 0);
    if (out && fclose(out) == 0 && is_written && rename(draft, target) == 0)
        return nullptr;
    const char *error = arena_printf(arena, "cannot write %s: %s", path, strerror(errno));
    if (out)
        unlink(draft);
    return error;
}
