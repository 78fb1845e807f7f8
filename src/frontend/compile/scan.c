#include "frontend/compile/scan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

static bool is_word_character(char c)
{
    return (unsigned)(c | 0x20) - 'a' < 26 || (unsigned)c - '0' < 10 || c == '_';
}

static bool is_word(const char *start, const char *end, const char *word)
{
    return (size_t)(end - start) == strlen(word) && memcmp(start, word, end - start) == 0;
}

static void add_word(Scan *scan, const char *start, size_t length, bool seems_declared)
{
    Entry *entry = lookup_word(scan->arena, &scan->words, start, length);
    if (!entry->value) {
        entry->value = ARENA_NEW(scan->arena, Usage);
        VEC_PUSH(scan->arena, scan->names, entry->key);
    }
    ((Usage *)entry->value)->seems_declared |= seems_declared;
}

const Usage *scan_find(const Scan *scan, const char *name, size_t length)
{
    return lookup_find_word(&scan->words, name, length);
}

static bool scan_file(Scan *scan, const char *folder, const char *name)
{
    const char *path = name[0] == '/' ? name : arena_printf(scan->arena, "%s/%s", folder, name);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (!scan->depth)
        VEC_PUSH(scan->arena, scan->always, path);
    char identity[40];
    int length = snprintf(identity, sizeof identity, "%llx:%llx", (unsigned long long)status.st_dev,
                          (unsigned long long)status.st_ino);
    Entry *entry = lookup_word(scan->arena, &scan->files, identity, length);
    if (!entry->value) {
        entry->value = scan;
        Text text;
        if (text_read_file(scan->arena, path, MAX_SOURCE_BYTES, &text))
            scan_text(scan, path, text.bytes, text.length);
    }
    return true;
}

void scan_header(Scan *scan, const char *name)
{
    VEC_EACH (folder, scan->folders)
        if (scan_file(scan, *folder, name))
            return;
    strings_add_once(scan->arena, &scan->missing, name);
    if (!scan->conditions)
        strings_add_once(scan->arena, &scan->needed, name);
}

static const char *scan_include(Scan *scan, const char *path, const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    const char *close =
        at < end && (*at == '"' || *at == '<') ? memchr(at + 1, *at == '<' ? '>' : '"', end - at - 1) : nullptr;
    if (!close)
        return at;
    const char *name = arena_strndup(scan->arena, at + 1, close - at - 1), *slash = strrchr(path, '/');
    if (*at == '<' || !scan_file(scan, slash ? arena_strndup(scan->arena, path, slash - path) : ".", name))
        scan_header(scan, name);
    return close + 1;
}

/* Past the comment that starts at `at`, or else past one character. */
static const char *skip_comment(const char *at, const char *end)
{
    if (end - at < 2 || at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at + 1;
    const char *close = at[1] == '/' ? memchr(at, '\n', end - at) : memmem(at + 2, end - at - 2, "*/", 2);
    return close ? close + (at[1] == '*' ? 2 : 0) : end;
}

static const char *skip_string(const char *at, const char *end)
{
    char quote = *at;
    for (at++; at < end && *at != quote && *at != '\n'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

static bool ends_declarator(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    return at < end && strchr("(;=[", *at);
}

/* An #ifndef is taken for an include guard. */
static void follow_conditional(Scan *scan, const char *start, const char *end)
{
    if (is_word(start, end, "if") || is_word(start, end, "ifdef") || is_word(start, end, "ifndef")) {
        scan->conditions = scan->conditions << 1 | !is_word(start, end, "ifndef");
        scan->depth++;
    } else if (is_word(start, end, "endif")) {
        scan->conditions >>= 1;
        scan->depth--;
    }
}

void scan_text(Scan *scan, const char *path, const char *text, size_t length)
{
    bool is_ours = starts_with(path, scan->headers), after_word = false, after_hash = false, after_define = false;
    for (const char *at = text, *end = text + length; at < end;) {
        const char *start = at;
        while (at < end && is_word_character(*at))
            at++;
        if (at == start) {
            if ((unsigned char)*at > ' ') {
                after_word = false;
                after_hash = *at == '#';
            }
            if (*at == '<' && end - at > 2 && at[1] == '<' && at[2] == '<')
                add_word(scan, "cudaConfigureCall", strlen("cudaConfigureCall"), false);
            at = *at == '"' || *at == '\'' ? skip_string(at, end) : skip_comment(at, end);
        } else if (after_hash && is_word(start, at, "include")) {
            at = scan_include(scan, path, at, end);
        } else if (*start > '9') {
            bool is_declarator =
                after_define || (after_word && ends_declarator(at, end)) || is_word(start, at, "operator");
            add_word(scan, start, at - start, !is_ours && is_declarator);
            if (after_hash)
                follow_conditional(scan, start, at);
            after_define = after_hash && is_word(start, at, "define");
            after_word = !is_word(start, at, "return") && !is_word(start, at, "else");
            after_hash = false;
        }
    }
}
