#include "report/places.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_LINE_SHOWN = 2000 };
static const char byte_order_mark[] = "\xEF\xBB\xBF";

static void split_lines(Arena *arena, SourceFile *file)
{
    const char *start = file->text.bytes, *end = start + file->text.length;
    if (file->text.length >= 3 && memcmp(start, byte_order_mark, 3) == 0)
        start += 3;
    while (start < end) {
        const char *stop = start;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        VEC_PUSH(arena, file->lines, (Text){start, (size_t)(stop - start)});
        start = stop + 1 + (end - stop > 1 && stop[0] == '\r' && stop[1] == '\n');
    }
}

const SourceFile *places_file(Places *places, const char *path)
{
    VEC_EACH (known, places->files)
        if (strcmp((*known)->path, path) == 0)
            return *known;
    SourceFile *file = ARENA_NEW(places->arena, SourceFile);
    *file = (SourceFile){.path = path, .text = {"", 0}};
    struct stat status;
    if (places->source->text && strcmp(path, places->source->path) == 0)
        file->text = (Text){places->source->text, places->source->text_length};
    else if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) /* a #line may name anything, a terminal too */
        text_read_file(places->arena, path, SOURCE_LIMIT, &file->text);
    if (!memchr(file->text.bytes, 0, file->text.length < 8 ? file->text.length : 8)) /* not a binary module */
        split_lines(places->arena, file);
    VEC_PUSH(places->arena, places->files, file);
    return file;
}

Text places_line(const SourceFile *file, uint32_t line)
{
    return line >= 1 && line <= file->lines.count ? file->lines.items[line - 1] : (Text){"", 0};
}

/* Bytes `start` to `end` - 1 of a line. */
typedef struct {
    size_t start, end;
} Span;

static int bracket_step(char c)
{
    return (c == '(' || c == '[') - (c == ')' || c == ']');
}

/* Past the names, subscripts, argument lists and members that follow `at`. */
static size_t postfix_end(const char *line, size_t at)
{
    for (int depth = 0; line[at]; at++) {
        if (depth == 0 && (starts_with(line + at, "->") || starts_with(line + at, "::")))
            at++;
        else if (depth == 0 && !text_in_name(line[at]) && line[at] != '.' && bracket_step(line[at]) <= 0)
            break;
        depth += bracket_step(line[at]);
    }
    return at;
}

/* Back over the same, to where the expression that ends before `at` begins. */
static size_t postfix_start(const char *line, size_t at)
{
    for (int depth = 0; at > 0; at--) {
        char c = line[at - 1];
        if (depth == 0 && at > 1 && c == '>' && line[at - 2] == '-')
            at--;
        else if (depth == 0 &&
                 ((!text_in_name(c) && c != '.' && bracket_step(c) >= 0) || (c == ')' && text_in_name(line[at]))))
            break;
        depth -= bracket_step(c);
    }
    return at;
}

/* Clang points at the operator of an assignment and the member of a member access; the reader wants the operand. */
static Span expression_at(const char *line, size_t at)
{
    size_t length = strspn(line + at, "+-*/%&|^<>");
    bool steps = starts_with(line + at, "++") || starts_with(line + at, "--");
    if (steps && (text_in_name(line[at + 2]) || line[at + 2] == '*' || line[at + 2] == '('))
        return (Span){at, postfix_end(line, at + 2 + (line[at + 2] == '*'))};
    if (steps || (length <= 2 && line[at + length] == '=')) {
        size_t end = at;
        while (end > 0 && isblank((unsigned char)line[end - 1]))
            end--;
        size_t start = postfix_start(line, end);
        start -= start > 0 && line[start - 1] == '*';
        return start < end ? (Span){start, end} : (Span){at, at + length + !steps};
    }
    size_t end = postfix_end(line, at + (line[at] == '*'));
    bool member = at > 0 && (line[at - 1] == '.' || line[at - 1] == '>');
    return (Span){member ? postfix_start(line, at) : at, end > at ? end : at + 1};
}

static Span span_of(const char *line, const Loc *loc, size_t hidden)
{
    size_t length = strlen(line);
    if (loc->column > hidden && loc->column - hidden <= length)
        return expression_at(line, loc->column - hidden - 1);
    size_t start = strspn(line, " \t");
    while (length > start && isblank((unsigned char)line[length - 1]))
        length--;
    return (Span){start, length};
}

static json_t *place_json(Places *places, const Loc *loc)
{
    const char *path = loc->file ? loc->file : places->source->path;
    const SourceFile *file = places_file(places, path);
    Text text = places_line(file, loc->line);
    json_t *place = json_pack("{so sI}", "file", json_text(path), "line", (json_int_t)loc->line);
    if (text.length == 0 || text.length > LONGEST_LINE_SHOWN) {
        json_put(place, "column", json_integer(loc->column ? loc->column : 1));
    } else {
        const char *line = arena_strndup(places->arena, text.bytes, text.length);
        /* Clang counts a byte-order mark, which the front end has taken off the main file. */
        bool counted = loc->line == 1 && strcmp(path, places->source->path) != 0;
        size_t mark = counted ? (size_t)(text.bytes - file->text.bytes) : 0;
        Span span = span_of(line, loc, mark);
        json_put(place, "column", json_integer((json_int_t)text_count(line, span.start) + 1));
        json_put(place, "end_column", json_integer((json_int_t)text_count(line, span.end) + 1));
        json_put(place, "source", json_text(line));
    }
    json_put(place, "function", json_text(loc->function));
    return place;
}

json_t *places_location(Places *places, const Kernel *kernel, LocId loc)
{
    json_t *location = place_json(places, &kernel->locs.items[loc]), *calls = json_array();
    for (LocId call = kernel->locs.items[loc].caller; call; call = kernel->locs.items[call].caller)
        json_array_append_new(calls, place_json(places, &kernel->locs.items[call]));
    json_put(location, "calls", calls);
    return location;
}
