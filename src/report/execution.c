#include "report/execution.h"

#include <inttypes.h>
#include <string.h>

#include "report/snippet.h"
#include "report/words.h"

enum { VALUES_PER_LINE = 8 };

static bool same_places(const json_t *a, const json_t *b)
{
    const json_t *ours = json_object_get(a, "locations"), *theirs = json_object_get(b, "locations");
    size_t count = json_array_size(ours), straight = 0, crossed = 0;
    for (size_t i = 0; i < count && count == json_array_size(theirs); i++) {
        int64_t line = json_get_integer(json_array_get(ours, i), "line");
        straight += line == json_get_integer(json_array_get(theirs, i), "line");
        crossed += line == json_get_integer(json_array_get(theirs, count - 1 - i), "line");
    }
    return (straight == count || crossed == count) && json_has_text(a, "rule", json_get_text(b, "rule")) &&
           json_has_text(a, "object", json_get_text(b, "object"));
}

static json_t *findings_json(Places *places, const Execution *execution)
{
    json_t *findings = json_array();
    VEC_EACH (fault, execution->run->faults) {
        json_t *finding = report_finding(places, execution->kernel, execution->semantics,
                                         &(Finding){*fault, true, *execution->input});
        bool is_new = true;
        JSON_EACH (earlier, findings)
            is_new &= !same_places(earlier, finding);
        if (execution->has_data)
            json_object_del(finding, "witness");
        if (is_new)
            json_array_append(findings, finding);
        json_decref(finding);
    }
    return findings;
}

static json_t *notes_json(Arena *arena, const Execution *execution)
{
    const Kernel *kernel = execution->kernel;
    const Run *run = execution->run;
    Strings notes = {};
    const char *unsized = nullptr;
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (execution->input->object_bytes[id] == SIZE_UNKNOWN && !execution->buffers[id].contents) {
            bool is_null = false;
            for (uint32_t i = 0; i < kernel->params.count; i++)
                is_null |= kernel->params.items[i].type == TYPE_PTR && kernel->params.items[i].object == id &&
                           !execution->input->params[i];
            if (!is_null)
                unsized = text_join(arena, unsized, ", ", arena_printf(arena, "`%s`", kernel->objects.items[id].name));
        }
    if (unsized)
        VEC_PUSH(
            arena, notes,
            arena_printf(arena, "no --arg gives %s: taken as zeroes without end, so bounds were not checked", unsized));
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        if (run->reached[value] && inst->op == OP_ANY)
            strings_add_once(arena, &notes,
                             arena_printf(arena, "line %u takes a value that could be anything, which was 0",
                                          kernel->locs.items[inst->loc].line));
    }
    return json_texts(&notes);
}

/* Why a run that found nothing is not clean all the same, or nullptr. */
static const char *doubt_text(Arena *arena, const Kernel *kernel, const Run *run)
{
    const char *cause = "an unspecified value, such as that of a division by zero";
    for (ValueId value = kernel->insts.count - 1; value; value--)
        if (run->reached[value] && kernel->insts.items[value].op == OP_OPAQUE)
            cause = arena_printf(arena, "a value that is unspecified or cannot be computed here, such as that of `%s`",
                                 kernel->insts.items[value].name);
    if (run->unchecked)
        return arena_printf(arena, "not every access was checked, as an address or a branch depends on %s", cause);
    return run->made_up_result ? arena_printf(arena, "a result is not a real one, as it depends on %s", cause)
                               : nullptr;
}

json_t *report_execution(Places *places, const Execution *execution)
{
    const Run *run = execution->run;
    const Launch *launch = &execution->input->launch;
    const char *reason =
        run->reason || run->faults.count ? run->reason : doubt_text(places->arena, execution->kernel, run);
    const char *result = reason ? "incomplete" : "clean";
    json_t *entry = report_heading(places, execution->kernel);
    json_put(entry, "result", json_string(run->faults.count ? "fault" : result));
    json_put(entry, "reason", json_text(reason ? reason : ""));
    LocId doubted = run->unchecked ? run->unchecked : run->made_up_result,
          loc = run->reason ? run->reason_loc : doubted;
    if (reason && loc)
        json_put(entry, "reason_location", places_location(places, execution->kernel, loc));
    json_put(entry, "local_size", json_triple(launch->local_size));
    json_put(entry, "num_groups", json_triple(launch->num_groups));
    json_put(entry, "output", json_text(run->output));
    json_put(entry, "findings", findings_json(places, execution));
    json_put(entry, "notes", notes_json(places->arena, execution));
    return entry;
}

/* The kernel's own lines and tabs stay, but nothing else that a terminal would act on. */
static void print_output(Printer *printer, const char *output)
{
    for (const char *at = output, *end = at + strlen(at); at < end;) {
        const char *start = at;
        uint32_t code = text_next(&at, end);
        if (code != '\n' && code != '\t' && text_is_control(code))
            fputs("\uFFFD", printer->out);
        else
            fwrite(start, 1, (size_t)(at - start), printer->out);
        if (at == end && code != '\n')
            fputc('\n', printer->out);
    }
}

static void print_buffer(Printer *printer, const json_t *buffer)
{
    const json_t *values = json_object_get(buffer, "values");
    int64_t count = json_get_integer(buffer, "count");
    bool is_long = json_array_size(values) > VALUES_PER_LINE;
    snippet_ink(printer, INK_BOLD, json_get_text(buffer, "name"));
    fprintf(printer->out, " (%" PRId64 " x %s):", count, json_get_text(buffer, "type"));
    JSON_EACH (value, values) {
        if (is_long && value_index % VALUES_PER_LINE == 0)
            fprintf(printer->out, "\n%8zu:", value_index);
        fprintf(printer->out, " %s", json_string_value(value));
    }
    fputs((int64_t)json_array_size(values) < count ? " ...\n" : "\n", printer->out);
}

static uint64_t product_of(const json_t *sizes)
{
    uint64_t product = 1;
    JSON_EACH (size, sizes)
        product *= (uint64_t)json_integer_value(size);
    return product;
}

void report_print_execution(Printer *printer, const json_t *entry)
{
    Arena arena = {};
    const Words *words = words_by_name(json_get_text(entry, "language"));
    const char *result = json_get_text(entry, "result"), *reason = json_get_text(entry, "reason");
    print_output(printer, json_get_text(entry, "output"));
    JSON_EACH (buffer, json_object_get(entry, "buffers"))
        print_buffer(printer, buffer);
    JSON_EACH (finding, json_object_get(entry, "findings"))
        report_print_finding(printer, finding, true);
    Ink ink = strcmp(result, "fault") == 0 ? INK_RED : INK_YELLOW;
    snippet_headline(printer, strcmp(result, "clean") == 0 ? INK_GREEN : ink, result,
                     arena_printf(&arena, "%s, %s of %s%s%s", snippet_kernel(&arena, entry),
                                  text_plural(&arena, product_of(json_object_get(entry, "num_groups")), words->group),
                                  text_plural(&arena, product_of(json_object_get(entry, "local_size")), words->thread),
                                  *reason ? ": " : "", reason));
    json_t *places = json_pack("[O*]", json_object_get(entry, "reason_location"));
    int margin = snippet_margin(places);
    if (json_array_size(places))
        snippet_locations(printer, margin, INK_YELLOW, places);
    snippet_remarks(printer, margin, "note", json_object_get(entry, "notes"));
    if (printer->findings_hidden)
        snippet_remark(
            printer, margin, "note",
            arena_printf(&arena, "--error-limit hid %s", text_plural(&arena, printer->findings_hidden, "finding")));
    if (json_object_get(entry, "seconds"))
        snippet_remark(printer, margin, "time",
                       arena_printf(&arena, "%.3f s, in %" PRId64 " MB",
                                    json_real_value(json_object_get(entry, "seconds")),
                                    json_get_integer(entry, "peak_mb")));
    json_decref(places);
    arena_free(&arena);
}
