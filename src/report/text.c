/* The text report, drawn from the JSON one. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/snippet.h"
#include "report/words.h"

enum { MOST_LISTED = 6 };

Printer report_printer(FILE *out)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool refused = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    return (Printer){.out = out, .colour = !refused && isatty(fileno(out))};
}

void report_print_message(Printer *printer, const char *level, const char *message)
{
    Ink ink = strcmp(level, "warning") == 0 ? INK_YELLOW : INK_BLUE;
    snippet_headline(printer, strcmp(level, "error") == 0 ? INK_RED : ink, level, message);
}

void report_print_error(Printer *printer, const json_t *error)
{
    Arena scratch = {};
    char *rest = arena_strdup(&scratch, json_get_text(error, "diagnostics"));
    for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        snippet_ink(printer, strstr(line, "error: ") ? INK_BOLD : INK_PLAIN, line);
        fputc('\n', printer->out);
    }
    report_print_message(printer, "error", json_get_text(error, "message"));
    arena_free(&scratch);
}

static void print_calls(Printer *printer, Arena *arena, int margin, const json_t *locations)
{
    JSON_EACH (location, locations) {
        const json_t *calls = json_object_get(location, "calls");
        const json_t *first = json_array_get(locations, 0);
        if (json_array_size(calls) == 0 || (location != first && json_equal(calls, json_object_get(first, "calls"))))
            continue;
        const char *text = arena_printf(arena, "line %" PRId64 " is in `%s`", json_get_integer(location, "line"),
                                        json_get_text(location, "function"));
        JSON_EACH (call, calls)
            text = arena_printf(arena, "%s, called from `%s` at %s", text, json_get_text(call, "function"),
                                snippet_place(arena, call));
        snippet_remark(printer, margin, "note", text);
    }
}

/* `also` lists the other places where the same fault shows, or is nullptr. */
static void print_finding(Printer *printer, const json_t *finding, bool is_error, const char *also)
{
    if (printer->error_limit && printer->findings_shown >= printer->error_limit) {
        printer->findings_hidden++;
        return;
    }
    printer->findings_shown++;
    Arena scratch = {};
    const json_t *locations = json_object_get(finding, "locations");
    Ink ink = is_error ? INK_RED : INK_YELLOW;
    int margin = snippet_margin(locations);
    snippet_headline(printer, ink,
                     arena_printf(&scratch, "%s[%s]", is_error ? "error" : "warning", json_get_text(finding, "rule")),
                     json_get_text(finding, "message"));
    snippet_locations(printer, margin, ink, locations);
    snippet_details(printer, margin, json_object_get(finding, "details"));
    print_calls(printer, &scratch, margin, locations);
    if (also)
        snippet_remark(printer, margin, "also at", also);
    fputc('\n', printer->out);
    arena_free(&scratch);
}

void report_print_finding(Printer *printer, const json_t *finding, bool is_error)
{
    print_finding(printer, finding, is_error, nullptr);
}

static bool names_line(const json_t *finding, const json_t *place)
{
    JSON_EACH (location, json_object_get(finding, "locations"))
        if (snippet_same_line(location, place))
            return true;
    return false;
}

/* Whether both happen in the same run, to threads that agree in this member. */
static bool threads_agree(const json_t *a, const json_t *b, const char *key)
{
    const json_t *threads = json_object_get(json_object_get(a, "witness"), "threads");
    const json_t *others = json_object_get(json_object_get(b, "witness"), "threads");
    JSON_EACH (thread, threads)
        if (!json_equal(json_object_get(thread, key), json_object_get(json_array_get(others, thread_index), key)))
            return false;
    return threads && json_equal(json_object_get(a, "details"), json_object_get(b, "details"));
}

/* Faults of one kind have one cause if they are on one object and share a line, if they are races on one object in one
 * stretch of a run, or if one wrong guard lets the same threads commit them all. */
static bool same_cause(const json_t *a, const json_t *b)
{
    if (!json_has_text(a, "rule", json_get_text(b, "rule")) ||
        !json_equal(json_object_get(a, "confirmed"), json_object_get(b, "confirmed")))
        return false;
    if ((json_has_text(a, "rule", "bounds") || json_has_text(a, "rule", "divergence")) && threads_agree(a, b, "name"))
        return true;
    if (!json_has_text(a, "object", json_get_text(b, "object")))
        return false;
    JSON_EACH (location, json_object_get(a, "locations"))
        if (names_line(b, location))
            return true;
    return json_has_text(a, "rule", "race") && threads_agree(a, b, "barriers_passed");
}

static const char *listed(Arena *arena, const Strings *items)
{
    const char *text = nullptr;
    for (uint32_t i = 0; i < items->count && i < MOST_LISTED; i++)
        text = text_join(arena, text, ", ", items->items[i]);
    return items->count > MOST_LISTED ? arena_printf(arena, "%s and %u more", text, items->count - MOST_LISTED) : text;
}

/* Marks the later findings that have the cause of number `first`, or of one that does, and lists their other places. */
static Strings fold_into(Arena *arena, const json_t *findings, size_t first, bool *folded)
{
    const json_t *shown = json_array_get(findings, first);
    VEC(const json_t *) kin = {};
    Strings also = {};
    VEC_PUSH(arena, kin, shown);
    for (uint32_t next = 0; next < kin.count; next++)
        JSON_EACH (other, findings) {
            if (other_index <= first || folded[other_index] || !same_cause(kin.items[next], other))
                continue;
            folded[other_index] = true;
            VEC_PUSH(arena, kin, other);
            bool other_object = !json_has_text(other, "object", json_get_text(shown, "object"));
            JSON_EACH (location, json_object_get(other, "locations"))
                if (other_object || !names_line(shown, location))
                    strings_add_once(arena, &also, snippet_place(arena, location));
        }
    return also;
}

static void print_findings(Printer *printer, Arena *arena, const json_t *kernel)
{
    const json_t *findings = json_object_get(kernel, "findings");
    bool *folded = ARENA_ARRAY(arena, bool, json_array_size(findings));
    JSON_EACH (finding, findings) {
        if (folded[finding_index] || json_object_get(finding, "waiver"))
            continue;
        Strings also = fold_into(arena, findings, finding_index, folded);
        bool is_error =
            json_has_text(kernel, "verdict", "defect") && json_is_true(json_object_get(finding, "confirmed"));
        print_finding(printer, finding, is_error, listed(arena, &also));
    }
}

static const char *rules_text(Arena *arena, const json_t *proof)
{
    static const char *const absent[RULE_COUNT] = {
        [RULE_RACE] = "data race",
        [RULE_DIVERGENCE] = "barrier divergence",
        [RULE_BOUNDS] = "out-of-bounds access",
        [RULE_ASSERTION] = "failed assertion",
        [RULE_NULL] = "null access",
        [RULE_CONSTANT] = "write to constant memory",
    };
    const json_t *rules = json_object_get(proof, "rules");
    const char *text = nullptr;
    JSON_EACH (name, rules) {
        Rule rule = rule_named(json_string_value(name));
        bool narrowed = rule == RULE_RACE && json_is_true(json_object_get(proof, "only_intra_group"));
        text = text_join(arena, text, name_index + 1 == json_array_size(rules) ? " or " : ", ",
                         narrowed ? "data race within a group" : absent[rule]);
    }
    return text ? arena_printf(arena, "no %s", text) : "nothing, as no rule that can be proved is on";
}

static void print_proof(Printer *printer, Arena *arena, int margin, const json_t *kernel)
{
    const json_t *proof = json_object_get(kernel, "proof");
    snippet_remark(printer, margin, "proved", rules_text(arena, proof));
    snippet_remark(printer, margin, "launch", json_get_text(proof, "launch"));
    snippet_remark(printer, margin, "covered",
                   arena_printf(arena, "%s and %s", text_plural(arena, json_get_integer(proof, "accesses"), "access"),
                                text_plural(arena, json_get_integer(proof, "barriers"), "barrier")));
    snippet_remarks(printer, margin, "assuming", json_object_get(kernel, "assumptions"));
    if (json_is_true(json_object_get(proof, "uninit_searched")))
        snippet_remark(printer, margin, "note",
                       arena_printf(arena, "reads of uninitialised %s memory are searched for, but not ruled out",
                                    words_by_name(json_get_text(kernel, "language"))->shared));
}

static void print_work(Printer *printer, Arena *arena, int margin, const json_t *work)
{
    snippet_remark(printer, margin, "work",
                   arena_printf(arena, "%s (%" PRId64 " by algebra, %" PRId64 " by Z3), %s%s",
                                text_plural(arena, json_get_integer(work, "obligations"), "obligation"),
                                json_get_integer(work, "by_algebra"), json_get_integer(work, "by_z3"),
                                text_plural(arena, json_get_integer(work, "replays"), "replay"),
                                json_is_true(json_object_get(work, "by_exhaustion")) ? ", an exhaustive run" : ""));
}

static void print_verdict_line(Printer *printer, Arena *arena, const json_t *kernel)
{
    const char *verdict = json_get_text(kernel, "verdict");
    const char *text = snippet_kernel(arena, kernel);
    Ink ink = strcmp(verdict, "defect") == 0 ? INK_RED : INK_YELLOW;
    if (strcmp(verdict, "verified") == 0)
        ink = INK_GREEN;
    else if (strcmp(verdict, "conditional") == 0)
        text = arena_printf(arena, "%s is safe only for some inputs", text);
    else if (*json_get_text(kernel, "reason"))
        text = arena_printf(arena, "%s: %s", text, json_get_text(kernel, "reason"));
    snippet_headline(printer, ink, verdict, text);
}

/* `alike` names the other instantiations that have this report, or is nullptr. `others` describes the rest. */
static void print_kernel(Printer *printer, const json_t *kernel, const char *alike, const Strings *others)
{
    Arena scratch = {};
    print_findings(printer, &scratch, kernel);
    const json_t *fix = json_object_get(kernel, "fix");
    if (fix) {
        snippet_headline(
            printer, INK_GREEN, "help",
            arena_printf(&scratch, "%s; with this change the kernel is verified", json_get_text(fix, "message")));
        snippet_edits(printer, json_object_get(fix, "edits"));
        fputc('\n', printer->out);
    }
    print_verdict_line(printer, &scratch, kernel);
    json_t *place = json_object_get(kernel, "reason_location");
    bool just_shown = names_line(json_array_get(json_object_get(kernel, "findings"), 0), place);
    json_t *places = json_pack("[O*]", just_shown ? nullptr : place);
    int margin = snippet_margin(places);
    if (json_array_size(places)) {
        snippet_locations(printer, margin, INK_YELLOW, places);
        print_calls(printer, &scratch, margin, places);
    }
    snippet_remarks(printer, margin, "safe if", json_object_get(kernel, "safe_if"));
    if (json_object_get(kernel, "proof"))
        print_proof(printer, &scratch, margin, kernel);
    snippet_remarks(printer, margin, "note", json_object_get(kernel, "notes"));
    if (json_object_get(kernel, "help"))
        snippet_remark(printer, margin, "help", json_get_text(kernel, "help"));
    if (alike)
        snippet_remark(printer, margin, "likewise", alike);
    VEC_EACH (other, *others)
        snippet_remark(printer, margin, "also", *other);
    if (printer->verbose)
        print_work(printer, &scratch, margin, json_object_get(kernel, "work"));
    if (json_object_get(kernel, "seconds"))
        snippet_remark(printer, margin, "time",
                       arena_printf(&scratch, "%.3f s", json_real_value(json_object_get(kernel, "seconds"))));
    json_decref(places);
    arena_free(&scratch);
}

static bool same_findings(const json_t *a, const json_t *b)
{
    if (json_array_size(a) != json_array_size(b))
        return false;
    JSON_EACH (finding, a)
        if (!same_cause(finding, json_array_get(b, finding_index)))
            return false;
    return true;
}

static bool same_report(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"line", "name", "file", "verdict", "reason", "assumptions", "safe_if", "notes"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return same_findings(json_object_get(a, "findings"), json_object_get(b, "findings"));
}

static int gravity(const json_t *kernel)
{
    if (json_has_text(kernel, "verdict", "verified"))
        return 0;
    if (json_object_get(kernel, "waived"))
        return 1;
    return json_has_text(kernel, "verdict", "defect") ? 4 : json_has_text(kernel, "verdict", "unknown") ? 3 : 2;
}

static void print_waived(Printer *printer, Arena *arena, const json_t *kernel)
{
    const json_t *finding = json_array_get(json_object_get(kernel, "findings"), 0);
    const char *reason = json_get_text(json_object_get(finding ? finding : kernel, "waiver"), "reason");
    snippet_headline(printer, INK_BLUE, "waived",
                     arena_printf(arena, "%s is not verified (%s): %s", snippet_kernel(arena, kernel),
                                  json_get_text(kernel, "verdict"), *reason ? reason : "it is in the baseline"));
}

/* How an instantiation's report differs from the one that is printed. */
static const char *difference(Arena *arena, const json_t *other)
{
    const char *text = json_get_text(other, "verdict"), *conditions = nullptr;
    const json_t *place =
        json_array_get(json_object_get(json_array_get(json_object_get(other, "findings"), 0), "locations"), 0);
    JSON_EACH (condition, json_object_get(other, "safe_if"))
        conditions = text_join(arena, conditions, " and ", json_string_value(condition));
    place = place ? place : json_object_get(other, "reason_location");
    if (place)
        text = arena_printf(arena, "%s at %s", text, snippet_place(arena, place));
    return conditions ? arena_printf(arena, "%s (safe if %s)", text, conditions) : text;
}

/* The gravest instantiation is printed in full, and the others are named under it. */
static void print_source_kernel(Printer *printer, Arena *arena, const json_t *instances)
{
    const json_t *shown = json_array_get(instances, 0);
    JSON_EACH (instance, instances)
        shown = gravity(instance) > gravity(shown) ? instance : shown;
    if (printer->silent && gravity(shown) <= 1)
        return;
    if (printer->kernels_shown++)
        fputc('\n', printer->out);
    if (gravity(shown) == 1) {
        print_waived(printer, arena, shown);
        return;
    }
    Strings kinds = {}, lines = {};
    const char **kind_of = ARENA_ARRAY(arena, const char *, json_array_size(instances)), *alike = nullptr;
    JSON_EACH (other, instances)
        strings_add_once(arena, &kinds,
                         kind_of[other_index] = same_report(shown, other) ? "" : difference(arena, other));
    VEC_EACH (kind, kinds) {
        Strings names = {};
        JSON_EACH (other, instances)
            if (other != shown && strcmp(kind_of[other_index], *kind) == 0)
                VEC_PUSH(arena, names, arena_printf(arena, "`%s`", json_get_text(other, "instance")));
        if (**kind)
            VEC_PUSH(arena, lines, arena_printf(arena, "%s: %s", *kind, listed(arena, &names)));
        else
            alike = listed(arena, &names);
    }
    print_kernel(printer, shown, alike, &lines);
}

void report_print_kernels(Printer *printer, const json_t *kernels)
{
    static const char *const keys[] = {"line", "name", "file"};
    Arena scratch = {};
    bool *folded = ARENA_ARRAY(&scratch, bool, json_array_size(kernels));
    JSON_EACH (kernel, kernels) {
        if (folded[kernel_index])
            continue;
        json_t *instances = json_pack("[O]", kernel);
        bool is_template = !json_has_text(kernel, "instance", json_get_text(kernel, "name"));
        for (size_t i = kernel_index + 1; is_template && i < json_array_size(kernels); i++) {
            json_t *other = json_array_get(kernels, i);
            bool is_same = true;
            for (size_t k = 0; k < COUNT_OF(keys); k++)
                is_same = is_same && json_equal(json_object_get(kernel, keys[k]), json_object_get(other, keys[k]));
            folded[i] |= is_same;
            if (is_same)
                json_array_append(instances, other);
        }
        print_source_kernel(printer, &scratch, instances);
        json_decref(instances);
    }
    arena_free(&scratch);
}

void report_print_summary(Printer *printer, const json_t *kernels)
{
    static const char *const verdicts[] = {"verified", "conditional", "unknown", "defect"};
    Arena scratch = {};
    if (printer->findings_hidden)
        report_print_message(
            printer, "note",
            arena_printf(&scratch, "--error-limit hid %s", text_plural(&scratch, printer->findings_hidden, "finding")));
    const char *counts = nullptr;
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        size_t count = 0;
        JSON_EACH (kernel, kernels)
            count += json_has_text(kernel, "verdict", verdicts[i]);
        if (count)
            counts = text_join(&scratch, counts, ", ", arena_printf(&scratch, "%zu %s", count, verdicts[i]));
    }
    size_t waived = 0;
    JSON_EACH (kernel, kernels)
        waived += json_object_get(kernel, "waived") != nullptr;
    if (waived)
        counts = arena_printf(&scratch, "%s; %zu of them waived", counts, waived);
    if (json_array_size(kernels) > 1 && printer->kernels_shown) {
        fputc('\n', printer->out);
        snippet_headline(printer, INK_BOLD, text_plural(&scratch, json_array_size(kernels), "kernel"), counts);
    }
    arena_free(&scratch);
}
