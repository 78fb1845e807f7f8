#include "report/snippet.h"

#include <inttypes.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

enum { TAB_WIDTH = 4, WIDEST_LINE = 160, CONTEXT_BEFORE = 40 };

static void set_ink(Printer *printer, Ink ink)
{
    static const char *const codes[] = {"0", "1", "1;31", "1;33", "1;32", "1;34"};
    if (printer->colour)
        fprintf(printer->out, "\033[%sm", codes[ink]);
}

void snippet_ink(Printer *printer, Ink ink, const char *text)
{
    if (ink != INK_PLAIN)
        set_ink(printer, ink);
    text_print(printer->out, text);
    if (ink != INK_PLAIN)
        set_ink(printer, INK_PLAIN);
}

void snippet_headline(Printer *printer, Ink ink, const char *level, const char *message)
{
    snippet_ink(printer, ink, level);
    fputs(": ", printer->out);
    snippet_ink(printer, INK_BOLD, message);
    fputc('\n', printer->out);
}

int snippet_margin(const json_t *places)
{
    int margin = 1;
    JSON_EACH (place, places) {
        int digits = snprintf(nullptr, 0, "%" PRId64, json_get_integer(place, "line"));
        margin = digits > margin ? digits : margin;
    }
    return margin;
}

const char *snippet_place(Arena *arena, const json_t *location)
{
    return arena_printf(arena, "%s:%" PRId64 ":%" PRId64, json_get_text(location, "file"),
                        json_get_integer(location, "line"), json_get_integer(location, "column"));
}

const char *snippet_kernel(Arena *arena, const json_t *entry)
{
    return arena_printf(arena, "`%s` (%s:%" PRId64 ")", json_get_text(entry, "instance"), json_get_text(entry, "file"),
                        json_get_integer(entry, "line"));
}

/* A line of 0 leaves the number out. */
static void print_margin(Printer *printer, int margin, int64_t line, const char *bar)
{
    set_ink(printer, INK_BLUE);
    fprintf(printer->out, "%*.0" PRId64 "%s", margin, line, bar);
    set_ink(printer, INK_PLAIN);
}

static int width_of(uint32_t code)
{
    if (code < 0x300 || text_is_control(code))
        return code == '\t' ? TAB_WIDTH : 1;
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (!unicode)
        return 1;
    locale_t before = uselocale(unicode);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    freelocale(unicode);
    return width < 0 ? 1 : width;
}

/* The columns of a line that are shown, so that a very long one is cut around its mark. */
typedef struct {
    int64_t first, last;
} Window;

static Window window_for(const char *source, int64_t column)
{
    bool fits = text_count(source, strlen(source)) <= WIDEST_LINE;
    int64_t first = fits || column <= WIDEST_LINE - CONTEXT_BEFORE ? 1 : column - CONTEXT_BEFORE;
    return (Window){first, first + WIDEST_LINE - 1};
}

/* The terminal cells that columns `from` to `to` - 1 take. */
static int cells_between(const char *source, int64_t from, int64_t to)
{
    int cells = 0;
    const char *end = source + strlen(source);
    for (int64_t column = 1; source < end && column < to; column++) {
        uint32_t code = text_next(&source, end);
        cells += column >= from ? width_of(code) : 0;
    }
    return cells;
}

static void print_source(Printer *printer, const char *source, Window window)
{
    const char *end = source + strlen(source);
    fputs(window.first > 1 ? "..." : "", printer->out);
    for (int64_t column = 1; source < end && column <= window.last; column++) {
        char character[5] = {};
        const char *start = source;
        uint32_t code = text_next(&source, end);
        memcpy(character, start, (size_t)(source - start));
        if (column >= window.first && code == '\t')
            fprintf(printer->out, "%*s", TAB_WIDTH, "");
        else if (column >= window.first)
            text_print(printer->out, character);
    }
    fputs(source < end ? "...\n" : "\n", printer->out);
}

static void print_mark(Printer *printer, int margin, const json_t *location, Window window, Ink ink, char mark)
{
    const char *source = json_get_text(location, "source");
    int64_t column = json_get_integer(location, "column"), end = json_get_integer(location, "end_column");
    int indent = cells_between(source, window.first, column) + (window.first > 1 ? 3 : 0);
    int length = cells_between(source, column, end > window.last ? window.last + 1 : end);
    print_margin(printer, margin, 0, " | ");
    fprintf(printer->out, "%*s", indent, "");
    set_ink(printer, ink);
    for (int i = 0; i < length || i == 0; i++)
        fputc(mark, printer->out);
    if (*json_get_text(location, "label"))
        fputc(' ', printer->out);
    text_print(printer->out, json_get_text(location, "label"));
    set_ink(printer, INK_PLAIN);
    fputc('\n', printer->out);
}

static void print_arrow(Printer *printer, int margin, const char *arrow, const json_t *location)
{
    Arena scratch = {};
    print_margin(printer, margin, 0, arrow);
    snippet_ink(printer, INK_PLAIN, snippet_place(&scratch, location));
    fputc('\n', printer->out);
    print_margin(printer, margin, 0, " |");
    fputc('\n', printer->out);
    arena_free(&scratch);
}

static bool same_file(const json_t *a, const json_t *b)
{
    return json_has_text(a, "file", json_get_text(b, "file"));
}

bool snippet_same_line(const json_t *a, const json_t *b)
{
    return same_file(a, b) && json_get_integer(a, "line") == json_get_integer(b, "line");
}

void snippet_locations(Printer *printer, int margin, Ink ink, const json_t *locations)
{
    const json_t *primary = json_array_get(locations, 0), *other = json_array_get(locations, 1), *previous = nullptr;
    bool other_first =
        other && same_file(primary, other) && json_get_integer(other, "line") < json_get_integer(primary, "line");
    const json_t *order[] = {other_first ? other : primary, other_first ? primary : other};
    print_arrow(printer, margin, "--> ", primary);
    Window window = {};
    for (size_t i = 0; i < COUNT_OF(order) && order[i]; previous = order[i++]) {
        const json_t *location = order[i];
        const char *source = json_get_text(location, "source");
        int64_t line = json_get_integer(location, "line"), column = json_get_integer(location, "column");
        int64_t gap = previous && same_file(previous, location) ? line - json_get_integer(previous, "line") : -1;
        if (previous && gap < 0)
            print_arrow(printer, margin, "::: ", location);
        if (gap > 1) {
            snippet_ink(printer, INK_BLUE, "...");
            fputc('\n', printer->out);
        }
        if (gap != 0 || column < window.first || column > window.last) {
            window = window_for(source, column);
            print_margin(printer, margin, line, " | ");
            print_source(printer, source, window);
        }
        print_mark(printer, margin, location, window, location == primary ? ink : INK_BLUE,
                   location == primary ? '^' : '-');
    }
    print_margin(printer, margin, 0, " |");
    fputc('\n', printer->out);
}

void snippet_remark(Printer *printer, int margin, const char *key, const char *text)
{
    print_margin(printer, margin, 0, " = ");
    snippet_ink(printer, INK_BOLD, key);
    fputs(": ", printer->out);
    snippet_ink(printer, INK_PLAIN, text);
    fputc('\n', printer->out);
}

void snippet_remarks(Printer *printer, int margin, const char *key, const json_t *texts)
{
    JSON_EACH (text, texts)
        snippet_remark(printer, margin, key, json_string_value(text));
}

void snippet_details(Printer *printer, int margin, json_t *details)
{
    const char *key;
    json_t *text;
    json_object_foreach (details, key, text)
        snippet_remark(printer, margin, key, json_string_value(text));
}

static void print_change(Printer *printer, int margin, int64_t line, Ink ink, const char *sign, const json_t *text)
{
    if (!json_is_string(text))
        return;
    print_margin(printer, margin, line, " ");
    snippet_ink(printer, ink, sign);
    print_source(printer, json_string_value(text), (Window){1, WIDEST_LINE});
}

void snippet_edits(Printer *printer, const json_t *edits)
{
    int margin = snippet_margin(edits);
    print_margin(printer, margin, 0, " |");
    fputc('\n', printer->out);
    JSON_EACH (edit, edits) {
        int64_t line = json_get_integer(edit, "line");
        const json_t *removed = json_object_get(edit, "remove"), *anchor = json_object_get(edit, "above");
        if (edit_index == 0 || json_get_integer(json_array_get(edits, edit_index - 1), "line") < line - 1)
            print_change(printer, margin, line - 1, INK_BLUE, "| ", json_object_get(edit, "below"));
        print_change(printer, margin, line, INK_RED, "- ", removed);
        print_change(printer, margin, removed ? line : 0, INK_GREEN, "+ ", json_object_get(edit, "insert"));
        print_change(printer, margin, line, INK_BLUE, "| ", anchor);
    }
    print_margin(printer, margin, 0, " |");
    fputc('\n', printer->out);
}
