#include "frontend/compile/diagnostics.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 10 };

typedef enum { LEVEL_NONE, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } Level;

static char *without_colours(Arena *arena, const char *start, const char *end)
{
    char *plain = arena_alloc(arena, end - start + 1), *next = plain;
    for (const char *at = start; at < end && *at != '\n'; at++)
        if (*at == '\033')
            at += strcspn(at + 1, "m\n") + 1;
        else
            *next++ = *at;
    return plain;
}

/* Cuts `PLACE: LEVEL: MESSAGE` after its place, which may be empty. A quoted line of source starts with a space. */
static Level split_line(char *line, const char **message)
{
    static const struct {
        const char *label;
        Level level;
    } labels[] = {
        {"note: ", LEVEL_NOTE}, {"warning: ", LEVEL_WARNING}, {"error: ", LEVEL_ERROR}, {"fatal error: ", LEVEL_ERROR}};
    for (char *at = line, *colon = line; colon && *line != ' '; colon = strstr(at, ": "), at = colon ? colon + 2 : at)
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            if (starts_with(at, labels[i].label)) {
                *message = at + strlen(labels[i].label);
                *colon = 0;
                return labels[i].level;
            }
    return LEVEL_NONE;
}

static uint32_t take_last_number(char *place)
{
    char *colon = strrchr(place, ':');
    if (!colon || !isdigit((unsigned char)colon[1]))
        return 0;
    *colon = 0;
    return strtoul(colon + 1, nullptr, 10);
}

static MentionKind kind_of_note(const char *message)
{
    if (starts_with(message, "expanded from macro"))
        return MENTION_MACRO;
    if (words_match("previous* conflicting*", message))
        return MENTION_PREVIOUS;
    return strstr(message, "requested here") || strstr(message, "required here") ? MENTION_REQUEST : MENTION_OTHER;
}

static void add_mention(Arena *arena, Diagnostic *diagnostic, char *place, MentionKind kind)
{
    uint32_t column = take_last_number(place), line = take_last_number(place);
    const Mention *last =
        diagnostic->mentions.count ? &diagnostic->mentions.items[diagnostic->mentions.count - 1] : nullptr;
    if (kind == MENTION_MACRO && last && last->kind > MENTION_MACRO)
        kind = MENTION_OTHER; /* it explains the note before it */
    if (line && (last || kind == MENTION_ITSELF))
        VEC_PUSH(arena, diagnostic->mentions, (Mention){kind, place, line, column});
}

Diagnostics diagnostics_read(Arena *arena, const char *text)
{
    Diagnostics all = {};
    const char *start = nullptr, *inclusions = nullptr;
    for (const char *at = text, *end;; at = end) {
        end = strchrnul(at, '\n');
        end += *end == '\n';
        char *line = without_colours(arena, at, end);
        const char *message = nullptr;
        Level level = split_line(line, &message);
        bool is_last = !*at || (!level && isdigit((unsigned char)*line) && strstr(line, " generated"));
        const char *first = inclusions ? inclusions : at;
        if (start && (level > LEVEL_NOTE || is_last))
            all.items[all.count - 1].text = arena_strndup(arena, start, first - start);
        if (is_last)
            return all;
        if (level > LEVEL_NOTE) {
            start = first;
            VEC_PUSH(arena, all, (Diagnostic){.is_error = level == LEVEL_ERROR, .message = message});
        }
        if (level && all.count)
            add_mention(arena, &all.items[all.count - 1], line,
                        level == LEVEL_NOTE ? kind_of_note(message) : MENTION_ITSELF);
        inclusions = starts_with(line, "In file included from ") ? first : nullptr;
    }
}

uint32_t diagnostics_error_count(const Diagnostics *diagnostics)
{
    uint32_t count = 0;
    VEC_EACH (diagnostic, *diagnostics)
        count += diagnostic->is_error;
    return count;
}

const char *diagnostics_show(Arena *arena, const Diagnostics *diagnostics)
{
    Strings shown = {};
    uint32_t count = diagnostics_error_count(diagnostics);
    VEC_EACH (diagnostic, *diagnostics)
        if (diagnostic->is_error && shown.count < MOST_SHOWN)
            VEC_PUSH(arena, shown, diagnostic->text);
    if (count > MOST_SHOWN)
        VEC_PUSH(arena, shown, arena_printf(arena, "Only the first %d errors are shown.\n", MOST_SHOWN));
    return strings_join(arena, shown, "");
}
