/* `gridproof explain`: what a rule means, with a faulty kernel from examples/ and its fix. */
#include <errno.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "report/rules.h"

enum { LARGEST_EXAMPLE = 1 << 16 };

typedef struct {
    const char *path;
    Strings lines;
} Example;

static Failure read_example(Arena *arena, const RuleGuide *guide, const char *name, Example *example)
{
    const char *folder = paths_data(arena, "examples");
    if (!folder)
        return failure_of(arena, STATUS_INTERNAL, "the folder `examples` is missing from this installation");
    example->path = arena_printf(arena, "%s/%s/%s.%s", folder, guide->example, name, guide->extension);
    Text text;
    if (!text_read_file(arena, example->path, LARGEST_EXAMPLE, &text))
        return failure_of(arena, STATUS_INTERNAL, "cannot read %s: %s", example->path, strerror(errno));
    for (char *rest = arena_strdup(arena, text.bytes); rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        VEC_PUSH(arena, example->lines, line);
    }
    return (Failure){};
}

static void print_lines(char mark, const Strings *lines, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        printf(*lines->items[i] ? "  %c %2zu | %s\n" : "  %c %2zu |%s\n", mark, i + 1, lines->items[i]);
}

/* The lines from the first that differs to the last, with one line on each side. */
static void print_change(const Strings *old, const Strings *new)
{
    size_t first = 0, old_end = old->count, new_end = new->count;
    while (first < old_end && first < new_end && strcmp(old->items[first], new->items[first]) == 0)
        first++;
    while (first < old_end && first < new_end && strcmp(old->items[old_end - 1], new->items[new_end - 1]) == 0) {
        old_end--;
        new_end--;
    }
    print_lines(' ', new, first - (first > 0), first);
    print_lines('-', old, first, old_end);
    print_lines('+', new, first, new_end);
    print_lines(' ', new, new_end, new_end + (new_end < new->count));
}

static void print_command(const RuleGuide *guide, const Example *example)
{
    printf("    gridproof %s%s'", guide->flags, *guide->flags ? " " : "");
    for (const char *at = example->path; *at; at++)
        printf(*at == '\'' ? "'\\'%c" : "%c", *at);
    puts("'");
}

static Status explain(Arena *arena, Rule rule)
{
    const RuleGuide *guide = &rule_guides[rule];
    printf("%s: %s\n%s\n", rule_guide_id(rule), guide->summary, guide->help);
    if (!guide->example)
        return STATUS_OK;
    Example bug = {}, fixed = {};
    Failure failure = read_example(arena, guide, "bug", &bug);
    if (!failure.status)
        failure = read_example(arena, guide, "fixed", &fixed);
    if (failure.status)
        return failure_print(&failure);
    puts("\nA kernel with this fault:\n");
    print_lines(' ', &bug.lines, 0, bug.lines.count);
    puts("\nIts fix:\n");
    print_change(&bug.lines, &fixed.lines);
    puts("\nTo see the finding, and then the proof:\n");
    print_command(guide, &bug);
    print_command(guide, &fixed);
    return STATUS_OK;
}

Status command_explain(const Options *options)
{
    Arena *arena = options->arena;
    const char *all = nullptr;
    if (options->files.count > 1)
        return failure_print(&(Failure){.status = STATUS_USAGE, .message = "`gridproof explain` takes one rule"});
    for (Rule rule = 0; rule < COUNT_OF(rule_guides); rule++) {
        const char *id = rule_guide_id(rule);
        if (!options->files.count)
            printf("%-11s %s\n", id, rule_guides[rule].summary);
        else if (strcmp(options->files.items[0], id) == 0)
            return explain(arena, rule);
        all = text_join(arena, all, ", ", id);
    }
    if (!options->files.count)
        return STATUS_OK;
    Failure failure = failure_of(arena, STATUS_USAGE, "`%s` is not one of %s", options->files.items[0], all);
    return failure_print(&failure);
}
