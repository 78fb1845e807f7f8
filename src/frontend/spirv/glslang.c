#include "frontend/spirv/glslang.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lookup.h"
#include "frontend/compile/child.h"
#include "frontend/compile/clang.h"
#include "frontend/compile/spelling.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NUMTHREADS "numthreads"

enum { FILE_SOURCE, FILE_MODULE, FILE_COUNT };

typedef struct {
    Arena *arena;
    const Source *source;
    int files[FILE_COUNT];
    const char *environment; /* nullptr unless the user gave one */
    Strings words;           /* that every command has */
    Translation translation;
} Run;

static void add(Arena *arena, Strings *words, const char *spaced)
{
    for (char *rest = arena_strdup(arena, spaced), *word; (word = strsep(&rest, " "));)
        VEC_PUSH(arena, *words, word);
}

/* True if the status is READY. */
static bool conclude(Run *run, UnitStatus status, const char *diagnostics)
{
    run->translation.status = status;
    run->translation.diagnostics = diagnostics;
    return status == UNIT_READY;
}

/* The source */

static const char *skip_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        const char *end = starts_with(at, "//")   ? strchr(at, '\n')
                          : starts_with(at, "/*") ? strstr(at + 2, "*/")
                                                  : nullptr;
        if (!end)
            return at;
        at = end + (*end == '*' ? 2 : 1);
    }
}

/* In GLSL this goes after #version. There #include needs an extension, which glslc turns on and its users rely on. */
static const char *with_preamble(Arena *arena, const Source *source, const char *text)
{
    static const char EXTENSIONS[] = "#extension GL_GOOGLE_include_directive : enable\n"
                                     "#extension GL_EXT_debug_printf : enable\n";
    const char *macros = annotation_definitions(arena, source->language, source->annotations);
    if (source->language == LANGUAGE_HLSL)
        return arena_printf(arena, "%s#line 1\n%s", macros, text);
    const char *version = skip_comments(text), *end = strchr(version, '\n');
    if (*version != '#' || !end || !starts_with(version + 1 + strspn(version + 1, " \t"), "version"))
        return text;
    const char *comment = strstr(version, "/*"), *closing = comment && comment < end ? strstr(comment, "*/") : nullptr;
    if (closing && strchr(closing, '\n'))
        end = strchr(closing, '\n');
    unsigned next = 2;
    for (const char *at = text; at < end; at++)
        next += *at == '\n';
    return arena_printf(arena, "%.*s\n%s%s#line %u%s", (int)(end - text), text, EXTENSIONS, macros, next, end);
}

static bool take_flags(Run *run)
{
    Arena *arena = run->arena;
    const char *path = run->source->path, *slash = strrchr(path, '/');
    add(arena, &run->words, GRIDPROOF_GLSLANG " -S comp -D__GRIDPROOF__");
    if (run->source->language == LANGUAGE_HLSL)
        add(arena, &run->words, "-D");
    VEC_PUSH(arena, run->words,
             slash ? arena_printf(arena, "-I%.*s", (int)(slash - path) + (slash == path), path) : "-I.");
    Flags flags = flags_translate(arena, run->source->compiler_flags);
    FlagList passed = flags_read(arena, flags.words);
    run->environment = flags.environment;
    VEC_EACH (flag, passed) {
        if (flag_is_folder(flag->kind))
            flag->kind = FLAG_FOLDER;
        else if (!flag_is_macro(flag->kind) && !words_match("--hlsl-* --glsl-* --nan-clamp", flag->word))
            return conclude(run, UNIT_DOES_NOT_COMPILE,
                            arena_printf(arena, "a shader cannot take the flag %s\n", flag->word));
        if (flag->kind == FLAG_OTHER || *flag->value)
            flag_write(arena, &run->words, *flag);
    }
    return true;
}

/* Commands */

/* Puts `ERROR: /proc/self/fd/3:7: text` as `a.comp:7: error: text`, and leaves out what only repeats it. */
static const char *restate(const Run *run, const char *output)
{
    const char *all = "", *own = run->translation.compiled_path;
    for (char *rest = arena_strdup(run->arena, output), *line; (line = strsep(&rest, "\n"));) {
        if (!*line || strcmp(line, own) == 0 || starts_with(line, "WARNING: ") || starts_with(line, "SPIR-V is not") ||
            strstr(line, "compilation errors.") || strstr(line, "compilation terminated") ||
            (*all && strstr(line, "Missing entry point")))
            continue;
        const char *text = starts_with(line, "ERROR: ") ? line + strlen("ERROR: ") : line, *file = "";
        if (starts_with(text, own)) {
            file = run->source->path;
            text += strlen(own);
        }
        const char *colon = strstr(text, ": ");
        if (text != line && colon && colon > text && isdigit((unsigned char)colon[-1]))
            all = arena_printf(run->arena, "%s%s%.*s: error%s\n", all, file, (int)(colon - text), text, colon);
        else
            all = arena_printf(run->arena, "%s%s%s\n", all, file, text);
    }
    return all;
}

static bool run_with(Run *run, const char *flags, Child *child)
{
    Arena *arena = run->arena;
    Strings words = run->words;
    words.capacity = words.count;
    add(arena, &words, flags);
    VEC_PUSH(arena, words, run->translation.compiled_path);
    *child = child_run(arena, words, run->files, FILE_COUNT, run->source->verbose);
    if (child->error)
        return conclude(run, UNIT_NO_COMPILER,
                        arena_printf(arena, "cannot run %s (%s): install the package glslang-tools\n",
                                     GRIDPROOF_GLSLANG, strerror(child->error)));
    if (child->signal)
        return conclude(run, UNIT_DOES_NOT_COMPILE,
                        arena_printf(arena, "%s: glslang stopped (%s)\n", run->source->path, strsignal(child->signal)));
    return child->succeeded ||
           conclude(run, UNIT_DOES_NOT_COMPILE,
                    restate(run, arena_printf(arena, "%s\n%s", child->out.bytes, child->err.bytes)));
}

static bool compile(Run *run, const char *environment, const char *entry_point)
{
    Arena *arena = run->arena;
    bool is_opengl = starts_with(environment, "opengl");
    if (!words_match("vulkan vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 opengl opengl4.5", environment))
        return conclude(run, UNIT_DOES_NOT_COMPILE, "--target-env is one of vulkan1.0 to vulkan1.3, or opengl\n");
    const char *target = is_opengl                            ? "-G --target-env spirv1.3"
                         : strcmp(environment, "vulkan") == 0 ? "-V"
                                                              : arena_printf(arena, "-V --target-env %s", environment);
    Child child;
    if (!run_with(run,
                  arena_printf(arena, "%s -g -Od --auto-map-bindings --auto-map-locations -e %s -o /proc/self/fd/%d",
                               target, entry_point, run->files[FILE_MODULE]),
                  &child))
        return false;
    VEC_PUSH(arena, run->translation.modules, memory_file_read(arena, run->files[FILE_MODULE]));
    return conclude(run, UNIT_READY, "");
}

/* Loose uniforms and atomic counters exist only in OpenGL. */
static void translate_glsl(Run *run, const char *text)
{
    bool may_be_compute = strstr(text, "local_size_") || strstr(text, "include");
    if (!may_be_compute) {
        conclude(run, UNIT_READY,
                 arena_printf(run->arena, "%s is not a compute shader: it has no `layout(local_size_x = ...) in;`\n",
                              run->source->path));
        return;
    }
    if (compile(run, run->environment ? run->environment : "vulkan1.2", "main") || run->environment)
        return;
    if (strstr(run->translation.diagnostics, "not allowed when using GLSL for Vulkan"))
        compile(run, "opengl", "main");
}

/* The name of the function that follows `[numthreads`, and any other attributes; or nullptr. */
static const char *function_after(Arena *arena, const char *at)
{
    const char *name = nullptr;
    for (int depth = 1; *at && (depth || *at != '('); at++) {
        size_t length = depth ? 0 : strspn(at, NAME_CHARACTERS);
        if (length) {
            name = arena_strndup(arena, at, length);
            at += length - 1;
        }
        depth += (*at == '[') - (*at == ']');
    }
    return name;
}

/* Each function that has a `numthreads` is an entry point. */
static Strings entry_points(Arena *arena, const char *text)
{
    Strings names = {};
    for (const char *at = text; *(at = skip_comments(at)); at++) {
        bool is_attribute = *at == '[' && strncasecmp(skip_comments(at + 1), NUMTHREADS, strlen(NUMTHREADS)) == 0;
        const char *name = is_attribute ? function_after(arena, at + 1) : nullptr;
        if (name)
            strings_add_once(arena, &names, name);
    }
    return names;
}

/* Whether the preprocessor leaves the entry points as they are, but for their names: each attribute starts a line
 * that is always compiled, and no other text can make one. */
static bool is_plain(Run *run, const char *text)
{
    int conditionals = 0;
    if (strpbrk(text, "\"\\") || strstr(text, "##") ||
        strcasestr(strings_join(run->arena, run->words, " "), NUMTHREADS))
        return false;
    for (const char *at = text, *line = skip_comments(text); *(at = skip_comments(at)); at++) {
        const char *directive = *at == '#' ? skip_comments(at + 1) : "";
        conditionals += starts_with(directive, "if") - starts_with(directive, "endif");
        if (starts_with(directive, "include") ||
            (strncasecmp(at, NUMTHREADS, strlen(NUMTHREADS)) == 0 &&
             (conditionals || at != line + 1 || *line != '[' || at[strcspn(at, "#{")] == '#')))
            return false;
        if (memchr(at + 1, '\n', (size_t)(skip_comments(at + 1) - at - 1)))
            line = skip_comments(at + 1);
    }
    return true;
}

/* glslang compiles one entry point at a time. False if there is none, too. */
static bool compile_entry_points(Run *run, const char *text)
{
    Strings names = entry_points(run->arena, text);
    run->translation.modules.count = 0;
    conclude(run, UNIT_READY,
             arena_printf(run->arena, "%s is not a compute shader: no function has `[numthreads(...)]`\n",
                          run->source->path));
    VEC_EACH (name, names)
        if (!compile(run, run->environment ? run->environment : "vulkan1.1", *name))
            return false;
    return names.count;
}

/* To preprocess takes glslang as long as to compile, so plain text is read as it stands. */
static void translate_hlsl(Run *run, const char *text)
{
    Child child;
    if ((!is_plain(run, text) || !compile_entry_points(run, text)) && run_with(run, "-E", &child))
        compile_entry_points(run, child.out.bytes);
}

/* A carriage return alone ends a line too. */
static const char *with_line_feeds(Arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = strchr(copy, '\r'); at; at = strchr(at + 1, '\r'))
        if (at[1] != '\n')
            *at = '\n';
    return copy;
}

Translation glslang_translate(Arena *arena, const Source *source, const char *text)
{
    Run run = {.arena = arena, .source = source};
    text = with_line_feeds(arena, text);
    const char *given = with_preamble(arena, source, text);
    run.files[FILE_SOURCE] = memory_file((Text){given, strlen(given)});
    run.files[FILE_MODULE] = memory_file((Text){"", 0});
    run.translation.compiled_path = arena_printf(arena, "/proc/self/fd/%d", run.files[FILE_SOURCE]);
    if (run.files[FILE_SOURCE] < 0 || run.files[FILE_MODULE] < 0)
        conclude(&run, UNIT_INTERNAL_ERROR, arena_printf(arena, "cannot make a memory file: %s\n", strerror(errno)));
    else if (take_flags(&run))
        source->language == LANGUAGE_GLSL ? translate_glsl(&run, text) : translate_hlsl(&run, text);
    for (int i = 0; i < FILE_COUNT; i++)
        if (run.files[i] >= 0)
            close(run.files[i]);
    return run.translation;
}
