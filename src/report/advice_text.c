/* Advice as text, drawn from its JSON. */
#include <inttypes.h>

#include "report/advice.h"
#include "report/snippet.h"
#include "report/words.h"

static void print_item(Printer *printer, Arena *arena, const json_t *item)
{
    json_t *places = json_pack("[O]", json_object_get(item, "location"));
    int margin = snippet_margin(places);
    Ink ink = json_has_text(item, "level", "note") ? INK_BLUE : INK_YELLOW;
    if (json_has_text(item, "level", "error"))
        ink = INK_RED;
    snippet_headline(printer, ink,
                     arena_printf(arena, "%s[%s]", json_get_text(item, "level"), json_get_text(item, "topic")),
                     json_get_text(item, "message"));
    snippet_locations(printer, margin, ink, places);
    snippet_details(printer, margin, json_object_get(item, "details"));
    fputc('\n', printer->out);
    json_decref(places);
}

static void print_row_end(Printer *printer, Arena *arena, const json_t *row, const char *file)
{
    if (json_is_true(json_object_get(row, "made_up")))
        fputs("  (depends on made-up data)", printer->out);
    if (!json_has_text(row, "file", file))
        snippet_ink(printer, INK_PLAIN, arena_printf(arena, "  in %s", json_get_text(row, "file")));
    fputc('\n', printer->out);
}

static void print_tables(Printer *printer, Arena *arena, const json_t *entry)
{
    JSON_EACH (access, json_object_get(entry, "accesses")) {
        const char *unit = json_has_text(access, "space", "shared") ? "wavefronts" : "sectors";
        double requests = (double)json_get_integer(access, "requests");
        if (!access_index)
            fputs("   line  access            requests  each takes         ideal\n", printer->out);
        fprintf(printer->out, "%7" PRId64 "  %-6s %-5s %13.0f  %5.1f %-10s %7.1f", json_get_integer(access, "line"),
                json_get_text(access, "space"), json_get_text(access, "kind"), requests,
                (double)json_get_integer(access, unit) / requests, unit,
                (double)json_get_integer(access, "ideal") / requests);
        print_row_end(printer, arena, access, json_get_text(entry, "file"));
    }
    JSON_EACH (branch, json_object_get(entry, "branches")) {
        if (!json_get_integer(branch, "divergent"))
            continue;
        fprintf(printer->out, "%7" PRId64 "  %-12s %13" PRId64 "  of which %" PRId64 " split the warp",
                json_get_integer(branch, "line"), "branch", json_get_integer(branch, "executions"),
                json_get_integer(branch, "divergent"));
        print_row_end(printer, arena, branch, json_get_text(entry, "file"));
    }
}

static void print_occupancy(Printer *printer, Arena *arena, const Words *words, const json_t *occupancy)
{
    const char *uses = arena_printf(arena, "%s of %s memory for each %s",
                                    text_plural(arena, json_get_integer(occupancy, "shared_bytes"), "byte"),
                                    words->shared, words->group);
    if (json_object_get(occupancy, "registers"))
        uses = arena_printf(arena, "%s, %s for each %s", uses,
                            text_plural(arena, json_get_integer(occupancy, "registers"), "register"), words->thread);
    snippet_remark(printer, 1, "uses", uses);
    int64_t warps = json_get_integer(occupancy, "warps"), most = json_get_integer(occupancy, "most_warps");
    if (most)
        snippet_remark(
            printer, 1, "occupancy",
            arena_printf(arena, "%.0f%% on the %s: %s and %" PRId64 " of %" PRId64 " warps on each %s, limited by %s",
                         100 * (double)warps / (double)most, json_get_text(occupancy, "title"),
                         text_plural(arena, json_get_integer(occupancy, "groups"), words->group), warps, most,
                         json_get_text(occupancy, "unit"), json_get_text(occupancy, "limited_by")));
}

void report_print_advice(Printer *printer, const json_t *entry)
{
    Arena arena = {};
    JSON_EACH (item, json_object_get(entry, "advice"))
        print_item(printer, &arena, item);
    snippet_headline(printer, INK_GREEN, "profile", snippet_kernel(&arena, entry));
    print_tables(printer, &arena, entry);
    print_occupancy(printer, &arena, words_by_name(json_get_text(entry, "language")),
                    json_object_get(entry, "occupancy"));
    snippet_remarks(printer, 1, "note", json_object_get(entry, "notes"));
    arena_free(&arena);
}
