#include "project/config.h"

#include <ini.h>
#include <string.h>
#include <unistd.h>

#include "project/commands.h"
#include "project/files.h"

/* inih's buffer also holds a line's end and a NUL. */
enum { LONGEST_LINE = INI_MAX_LINE - 3 };

static const char VERSION[] = "1";

static const struct {
    const char *name, *keys;
} SECTIONS[] = {
    [SECTION_PROJECT] = {"project", "version flags exclude"},
    [SECTION_FILES] = {"files", "flags"},
    [SECTION_KERNEL] = {"kernel",
                        "file requires blockDim gridDim local_size num_groups global_size sub-group-size args arrays"},
};

typedef struct {
    Arena *arena;
    Project *project;
    const char *rest;
    uint32_t line;
    const char *error;
} Reader;

static void fail(Reader *reader, const char *message)
{
    if (!reader->error)
        reader->error = arena_printf(reader->arena, "%s:%u: %s", reader->project->path, reader->line, message);
}

static void start_section(Reader *reader, const char *line)
{
    const char *close = strrchr(line, ']'), *name = line + 1 + strspn(line + 1, " \t");
    size_t length = strcspn(name, " \t]");
    Section section = {};
    for (SectionKind kind = SECTION_PROJECT; kind < COUNT_OF(SECTIONS); kind++)
        if (strlen(SECTIONS[kind].name) == length && starts_with(name, SECTIONS[kind].name))
            section.kind = kind;
    const char *pattern = name + length + strspn(name + length, " \t");
    while (close && close > pattern && strchr(" \t", close[-1]))
        close--;
    if (!close || !section.kind || (section.kind == SECTION_PROJECT) != (close == pattern)) {
        fail(reader, "expected [project], [files PATTERN] or [kernel NAME]");
        return;
    }
    section.pattern = arena_strndup(reader->arena, pattern, close - pattern);
    VEC_PUSH(reader->arena, reader->project->sections, section);
}

/* inih would silently cut a long line or section name, and take an indented line to continue the one above. */
static char *next_line(char *buffer, int size, void *stream)
{
    Reader *reader = stream;
    if (!*reader->rest || reader->error)
        return nullptr;
    const char *start = reader->rest + strspn(reader->rest, " \t");
    size_t length = strcspn(start, "\r\n");
    reader->rest = start + length + (starts_with(start + length, "\r\n") ? 2 : start[length] != 0);
    reader->line++;
    if (*start == '[')
        start_section(reader, arena_strndup(reader->arena, start, length));
    if (strchr("[;#", *start))
        length = 0;
    if (length > LONGEST_LINE || length >= (size_t)size)
        fail(reader, arena_printf(reader->arena, "the line is longer than %d bytes; split it, and repeat its key",
                                  LONGEST_LINE));
    snprintf(buffer, size, "%.*s", (int)length, start);
    return reader->error ? nullptr : buffer;
}

static void read_flags(Reader *reader, Section *section, const char *value)
{
    Translation translation = {.flags = section->flags};
    const char *error =
        commands_translate(reader->arena, split_words(reader->arena, value), reader->project->folder, &translation);
    if (error)
        fail(reader, error);
    else if (translation.others.count)
        fail(reader,
             arena_printf(reader->arena,
                          "`%s` is not among the flags that a project file may give: -I, -isystem, -include, -D, "
                          "-U, -std, -cl-std, -arch, -rdc, --instantiate and --target-env",
                          translation.others.items[0]));
    section->flags = translation.flags;
}

static int take_setting(void *context, const char *section_name, const char *key, const char *value)
{
    (void)section_name;
    Reader *reader = context;
    Arena *arena = reader->arena;
    uint32_t count = reader->project->sections.count;
    Section *section = count ? &reader->project->sections.items[count - 1] : nullptr;
    if (!section)
        fail(reader, arena_printf(arena, "`%s` must come after a section, such as [project]", key));
    else if (!words_match(SECTIONS[section->kind].keys, key))
        fail(reader, arena_printf(arena, "unknown key `%s`; [%s] takes these: %s", key, SECTIONS[section->kind].name,
                                  SECTIONS[section->kind].keys));
    else if (!*value)
        fail(reader, arena_printf(arena, "`%s` needs a value", key));
    else if (strcmp(key, "version") == 0 && strcmp(value, VERSION) != 0)
        fail(reader,
             arena_printf(arena, "this gridproof reads version %s of the project file, not %s", VERSION, value));
    else if (strcmp(key, "flags") == 0)
        read_flags(reader, section, value);
    else
        VEC_PUSH(arena, section->settings,
                 (Setting){arena_strdup(arena, key), arena_strdup(arena, value), reader->line});
    return 1;
}

const char *project_read(Arena *arena, const char *path, Project *project)
{
    const char *absolute = path_absolute(arena, nullptr, path);
    *project = (Project){.path = path_shown(arena, absolute), .folder = path_folder(arena, absolute)};
    Text text;
    const char *error = files_read_text(arena, project->path, &text);
    if (error)
        return error;
    project->text = text.bytes;
    Reader reader = {.arena = arena, .project = project, .rest = text.bytes};
    int bad_line = ini_parse_stream(next_line, &reader, take_setting, &reader);
    return bad_line ? arena_printf(arena, "%s:%d: expected `key = value`", project->path, bad_line) : reader.error;
}

const char *project_locate(Arena *arena, const char *folder)
{
    for (;; folder = path_folder(arena, folder)) {
        const char *path = arena_printf(arena, "%s/" PROJECT_FILE, folder);
        if (access(path, F_OK) == 0)
            return path;
        if (strcmp(folder, "/") == 0 || access(arena_printf(arena, "%s/.git", folder), F_OK) == 0)
            return nullptr;
    }
}

static bool matches(Arena *arena, const Project *project, const char *pattern, const char *file)
{
    const char *relative = path_relative(arena, path_absolute(arena, nullptr, file), project->folder);
    return strcmp(pattern, relative) == 0 || path_matches(arena, pattern, relative);
}

bool project_excludes(Arena *arena, const Project *project, const char *file)
{
    VEC_EACH (section, project->sections)
        VEC_EACH (setting, section->settings)
            if (strcmp(setting->key, "exclude") == 0 && matches(arena, project, setting->value, file))
                return true;
    return false;
}

void project_add_flags(Arena *arena, const Project *project, const char *file, Strings *flags)
{
    VEC_EACH (section, project->sections)
        if (section->kind == SECTION_PROJECT ||
            (section->flags.count && matches(arena, project, section->pattern, file)))
            VEC_EACH (flag, section->flags)
                VEC_PUSH(arena, *flags, *flag);
}

bool section_covers_file(Arena *arena, const Project *project, const Section *section, const char *file)
{
    bool names_files = false;
    VEC_EACH (setting, section->settings)
        if (strcmp(setting->key, "file") == 0) {
            names_files = true;
            if (matches(arena, project, setting->value, file))
                return true;
        }
    return !names_files;
}

/* A pattern that matches just this path. */
static const char *exact_pattern(Arena *arena, const char *path)
{
    char *pattern = arena_alloc(arena, 2 * strlen(path) + 3), *next = pattern;
    if (!strchr(path, '/'))
        next = stpcpy(next, "./");
    for (; *path; path++) {
        if (strchr("*?[\\;", *path))
            *next++ = '\\';
        *next++ = *path;
    }
    return pattern;
}

const char *project_append_kernel(Arena *arena, const char **text, const char *kernel, const char *file,
                                  Strings preconditions)
{
    const char *old = *text ? *text : arena_printf(arena, "[project]\nversion = %s\n", VERSION);
    const char *end = strstr(old, "\r\n") ? "\r\n" : "\n";
    Strings lines = {};
    VEC_PUSH(arena, lines, arena_printf(arena, "[kernel %s]", kernel));
    VEC_PUSH(arena, lines, arena_printf(arena, "file = %s", exact_pattern(arena, file)));
    VEC_EACH (precondition, preconditions)
        VEC_PUSH(arena, lines, arena_printf(arena, "requires = %s", *precondition));
    VEC_EACH (line, lines)
        if (strpbrk(*line, "\r\n") || (**line != '[' && strlen(*line) > LONGEST_LINE))
            return arena_printf(arena, "`%s` does not fit on a line of the project file", *line);
    bool is_open = *old && old[strlen(old) - 1] != '\n';
    *text = arena_printf(arena, "%s%s%s%s%s", old, is_open ? end : "", end, strings_join(arena, lines, end), end);
    return nullptr;
}
