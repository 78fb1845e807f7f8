/* Advice as JSON: the counts, and then what is worth saying about them, worst first. */
#include "report/advice.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/element.h"
#include "report/words.h"

typedef struct {
    Places *places;
    Arena *arena;
    const Kernel *kernel;
    const Words *words;
    const Workload *workload;
    const Advice *advice;
    const Profile *profile;
    json_t *items;
} Writer;

static const char MADE_UP[] = "this depends on data that was made up; give the real data with --arg";

static json_t *add_item(const Writer *writer, const char *topic, const char *level, LocId loc, const char *message)
{
    json_t *item = json_pack("{ss ss so so s{}}", "topic", topic, "level", level, "message", json_text(message),
                             "location", places_location(writer->places, writer->kernel, loc), "details");
    json_array_append_new(writer->items, item);
    return item;
}

static void add_detail(json_t *item, const char *key, const char *text)
{
    json_put(json_object_get(item, "details"), key, json_text(text));
}

static json_t *total_json(const Writer *writer, uint64_t count)
{
    return json_integer((json_int_t)profile_total(writer->profile, count));
}

static json_t *line_json(const Writer *writer, LocId id)
{
    const Loc *loc = &writer->kernel->locs.items[id];
    return json_pack("{so sI}", "file", json_text(loc->file ? loc->file : writer->places->source->path), "line",
                     (json_int_t)loc->line);
}

/* Accesses */

/* A sector from memory is taken to cost as much as a wavefront. */
static int by_waste(const void *a, const void *b)
{
    const AccessCount *one = a, *other = b;
    uint64_t ours = one->cost - one->ideal, theirs = other->cost - other->ideal;
    if (ours != theirs)
        return ours < theirs ? 1 : -1;
    if (one->loc != other->loc)
        return one->loc < other->loc ? -1 : 1;
    return 2 * ((int)one->space - (int)other->space) + one->stores - other->stores;
}

static const char *object_name(const Writer *writer, ObjectId object)
{
    return object == UINT32_MAX ? "(a loaded pointer)" : writer->kernel->objects.items[object].name;
}

static json_t *access_json(const Writer *writer, const AccessCount *count)
{
    const char *unit = count->space == SPACE_SHARED ? "wavefronts" : "sectors";
    json_t *access = line_json(writer, count->loc), *offsets = json_array();
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        json_array_append_new(offsets, (count->worst.active >> lane) & 1 ? json_integer(count->worst.offsets[lane])
                                                                         : json_null());
    json_put(access, "space", json_string(count->space == SPACE_SHARED ? "shared" : "global"));
    json_put(access, "kind", json_string(count->stores ? "store" : "load"));
    json_put(access, "requests", total_json(writer, count->requests));
    json_put(access, unit, total_json(writer, count->cost));
    json_put(access, "ideal", total_json(writer, count->ideal));
    json_put(access, "made_up", json_boolean(count->made_up));
    json_put(access, "object", json_text(object_name(writer, count->worst_object)));
    json_put(access, "location", places_location(writer->places, writer->kernel, count->loc));
    json_put(access, "example",
             json_pack("{si so si si}", "bytes", (int)count->worst.bytes, "offsets", offsets, "cost",
                       (int)count->worst_cost.actual, "ideal", (int)count->worst_cost.ideal));
    return access;
}

static const char *pattern_text(const Writer *writer, const AccessCount *count)
{
    const char *text = nullptr;
    uint32_t rest = count->worst.active;
    for (unsigned shown = 0; count->worst_object != UINT32_MAX && rest && shown < 3; shown++, rest &= rest - 1)
        text = text_join(writer->arena, text, ", ",
                         element_at(writer->arena, &writer->kernel->objects.items[count->worst_object],
                                    count->worst.offsets[__builtin_ctz(rest)], count->worst.bytes)
                             .name);
    return text ? arena_printf(writer->arena, "one warp touches %s%s", text, rest ? ", ..." : "") : nullptr;
}

static const char *padding_text(const Writer *writer, const Padding *padding)
{
    Arena *arena = writer->arena;
    const char *name = object_name(writer, padding->object);
    const char *outcome = padding->removes_conflicts ? "no conflict" : "fewer conflicts";
    if (padding->declaration)
        return arena_printf(
            arena, "declare `%s`: run that way, `%s` has %s, and takes %" PRIu64 " wavefronts instead of %" PRIu64,
            padding->declaration, name, outcome, profile_total(writer->profile, padding->after),
            profile_total(writer->profile, padding->before));
    return arena_printf(arena,
                        "leave %s unused after every %" PRIu64 " of `%s`, so that element i lies at i + i / %" PRIu64
                        "%s: the addresses of this run then have %s",
                        text_plural(arena, padding->spare, "element"), padding->row, name, padding->row,
                        padding->spare > 1 ? arena_printf(arena, " * %" PRIu64, padding->spare) : "", outcome);
}

static void advise_on_access(const Writer *writer, const AccessCount *count)
{
    bool shared = count->space == SPACE_SHARED;
    double requests = (double)count->requests;
    json_t *item = add_item(writer, shared ? "bank-conflict" : "coalescing", "warning", count->loc,
                            arena_printf(writer->arena, "a %s `%s` takes %.3g %s for each request, where %.3g would do",
                                         count->stores ? "store to" : "load from",
                                         object_name(writer, count->worst_object), (double)count->cost / requests,
                                         shared ? "wavefronts" : "sectors", (double)count->ideal / requests));
    add_detail(item, "pattern", pattern_text(writer, count));
    VEC_EACH (padding, writer->advice->paddings)
        if (shared && padding->object == count->worst_object)
            add_detail(item, "help", padding_text(writer, padding));
    if (!shared)
        add_detail(
            item, "help",
            count->worst_cost.actual > count->worst_cost.ideal + 2
                ? arena_printf(writer->arena, "let neighbouring %ss touch neighbouring elements", writer->words->thread)
                : "start each warp's elements at a multiple of 32 bytes");
    add_detail(item, "note", count->made_up ? MADE_UP : nullptr);
}

static json_t *accesses_json(const Writer *writer)
{
    uint32_t count = writer->profile->accesses.count;
    AccessCount *sorted = arena_copy(writer->arena, writer->profile->accesses.items, count * sizeof *sorted);
    json_t *accesses = json_array();
    qsort(sorted, count, sizeof *sorted, by_waste);
    for (uint32_t i = 0; i < count; i++) {
        json_array_append_new(accesses, access_json(writer, &sorted[i]));
        /* A warp that only starts in the middle of a sector is not worth a warning. */
        if (sorted[i].space == SPACE_SHARED ? sorted[i].cost > sorted[i].ideal
                                            : 4 * sorted[i].cost > 5 * sorted[i].ideal)
            advise_on_access(writer, &sorted[i]);
    }
    return accesses;
}

/* Branches and barriers */

static int by_divergence(const void *a, const void *b)
{
    const BranchCount *one = a, *other = b;
    if (one->divergent != other->divergent)
        return one->divergent < other->divergent ? 1 : -1;
    return (one->loc > other->loc) - (one->loc < other->loc);
}

static json_t *branches_json(const Writer *writer)
{
    uint32_t count = writer->profile->branches.count;
    BranchCount *sorted = arena_copy(writer->arena, writer->profile->branches.items, count * sizeof *sorted);
    json_t *branches = json_array();
    qsort(sorted, count, sizeof *sorted, by_divergence);
    for (const BranchCount *branch = sorted; branch < sorted + count; branch++) {
        json_t *entry = line_json(writer, branch->loc);
        json_put(entry, "executions", total_json(writer, branch->executions));
        json_put(entry, "divergent", total_json(writer, branch->divergent));
        json_put(entry, "made_up", json_boolean(branch->made_up));
        json_array_append_new(branches, entry);
        /* A guard at the edge of the data splits a warp or two. */
        if (4 * branch->divergent <= branch->executions)
            continue;
        json_t *item = add_item(writer, "divergence", "note", branch->loc,
                                arena_printf(writer->arena, "this branch splits its warp %.0f%% of the time",
                                             100 * (double)branch->divergent / (double)branch->executions));
        add_detail(item, "note", branch->made_up ? MADE_UP : nullptr);
    }
    return branches;
}

static void advise_on_barriers(const Writer *writer)
{
    VEC_EACH (loc, writer->advice->spare_barriers)
        add_detail(add_item(writer, "barrier", "warning", *loc, "this barrier can be removed"), "proved",
                   writer->advice->spare_barriers.count > 1
                       ? "without it and the others named, the kernel is still verified for this launch and the "
                         "arguments given"
                       : "without it, the kernel is still verified for this launch and the arguments given");
}

/* Double precision */

/* The first floating-point literal of a line that has no suffix, or nullptr. */
static const char *double_literal(Arena *arena, const char *line)
{
    for (const char *at = line; *at && !starts_with(at, "//");) {
        char *end = (char *)at + 1;
        if (isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)at[1]))) {
            (void)strtod(at, &end);
            bool is_hex = (at[1] | 32) == 'x';
            if (strcspn(at, is_hex ? "pP" : ".eE") < (size_t)(end - at) && !isalnum((unsigned char)*end))
                return arena_strndup(arena, at, (size_t)(end - at));
        }
        while (text_in_name(*at) && text_in_name(*end))
            end++;
        at = end;
    }
    return nullptr;
}

static void advise_on_doubles(const Writer *writer)
{
    const DoubleUses *uses = &writer->advice->doubles;
    const char *lines = nullptr;
    VEC_EACH (use, *uses) {
        lines = text_join(writer->arena, lines, ", ",
                          arena_printf(writer->arena, "%u", writer->kernel->locs.items[use->loc].line));
        if (!use->accidental)
            continue;
        json_t *item = add_item(writer, "double", "warning", use->loc,
                                "a double constant makes this line compute in double precision");
        const char *literal = double_literal(writer->arena, json_get_text(json_object_get(item, "location"), "source"));
        add_detail(item, "help",
                   literal ? arena_printf(writer->arena, "write `%sf` for `%s`", literal, literal)
                           : "give the constant the suffix `f`, or cast it to float");
    }
    if (lines && writer->kernel->language == LANGUAGE_OPENCL)
        add_detail(add_item(writer, "fp64", "note", uses->items[0].loc,
                            "double precision needs cl_khr_fp64, which a device may lack"),
                   uses->count > 1 ? "lines" : "line", lines);
}

/* The device */

static void advise_on_limits(const Writer *writer)
{
    const Device *device = writer->advice->device;
    const Footprint *footprint = &writer->advice->footprint;
    Strings objections =
        device_objections(writer->arena, device, writer->kernel, &writer->workload->input->launch, footprint);
    VEC_EACH (objection, objections)
        add_item(writer, "limit", "error", 0,
                 arena_printf(writer->arena, "the %s refuses this launch: %s", device->title, *objection));
    if (!objections.count && footprint->shared_bytes > device->plain_shared)
        add_item(writer, "limit", "note", 0,
                 arena_printf(writer->arena,
                              "more than %u bytes of shared memory must be asked for with "
                              "cudaFuncAttributeMaxDynamicSharedMemorySize",
                              device->plain_shared));
}

static json_t *occupancy_json(const Writer *writer)
{
    const Device *device = writer->advice->device;
    const Footprint *footprint = &writer->advice->footprint;
    json_t *entry = json_pack("{ss ss sI}", "device", device->name, "title", device->title, "shared_bytes",
                              (json_int_t)footprint->shared_bytes);
    json_put(entry, "registers", footprint->registers ? json_integer(footprint->registers) : nullptr);
    if (!device->unit)
        return entry;
    Occupancy occupancy = device_occupancy(device, footprint);
    json_put(entry, "unit", json_string(device->unit));
    json_put(entry, "groups", json_integer(occupancy.groups));
    json_put(entry, "warps", json_integer(occupancy.warps));
    json_put(entry, "most_warps", json_integer(device->unit_warps));
    json_put(entry, "limited_by", json_string(occupancy.limit));
    return entry;
}

static json_t *notes_json(const Writer *writer)
{
    const Kernel *kernel = writer->kernel;
    const Profile *profile = writer->profile;
    const Input *input = writer->workload->input;
    Arena *arena = writer->arena;
    Strings notes = {};
    const char *values = nullptr;
    if (profile->groups_run < profile->groups)
        VEC_PUSH(arena, notes,
                 arena_printf(arena, "counts are estimated from %" PRIu64 " of the %s; --sample=N runs more",
                              profile->groups_run, text_plural(arena, profile->groups, writer->words->group)));
    if (profile->run.end != RUN_FINISHED)
        VEC_PUSH(arena, notes,
                 arena_printf(arena, "counts are incomplete: the run stopped at line %u, as %s",
                              kernel->locs.items[profile->run.reason_loc].line, profile->run.reason));
    if (profile->run.unchecked)
        VEC_PUSH(arena, notes,
                 arena_printf(arena,
                              "counts may be off: line %u depends on a value that is unspecified or cannot be computed",
                              kernel->locs.items[profile->run.unchecked].line));
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        if (writer->workload->made_up_params[i])
            values = text_join(arena, values, ", ",
                               arena_printf(arena, "%s = %s", param->name,
                                            words_value(arena, param->type, param->is_unsigned, input->params[i])));
    }
    if (values)
        VEC_PUSH(arena, notes, arena_printf(arena, "no --arg gives these, so they were made up: %s", values));
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (kernel->objects.items[id].space == SPACE_SHARED && input->object_bytes[id] == SIZE_UNKNOWN)
            VEC_PUSH(arena, notes,
                     arena_printf(arena, "`%s` has no size, so it is not counted: add --arg %s=COUNT",
                                  object_name(writer, id), object_name(writer, id)));
    if (writer->advice->device->unit && !writer->advice->footprint.registers)
        VEC_PUSH(arena, notes, "occupancy leaves out registers: give them with --registers");
    if (!writer->advice->device->architecture)
        VEC_PUSH(arena, notes, "sectors, wavefronts and warps are counted as on NVIDIA's devices");
    return json_texts(&notes);
}

json_t *report_advice(Places *places, const Workload *workload, const Advice *advice)
{
    const Kernel *kernel = workload->kernel;
    Writer writer = {places,   places->arena, kernel,           words_for(kernel->language),
                     workload, advice,        &advice->profile, json_array()};
    json_t *entry = report_heading(places, kernel);
    json_put(entry, "local_size", json_triple(workload->input->launch.local_size));
    json_put(entry, "num_groups", json_triple(workload->input->launch.num_groups));
    json_put(entry, "groups_run", json_integer((json_int_t)advice->profile.groups_run));
    json_put(entry, "sampled", json_boolean(advice->profile.groups_run < advice->profile.groups));
    json_put(entry, "complete", json_boolean(advice->profile.run.end == RUN_FINISHED));
    advise_on_limits(&writer);
    json_put(entry, "accesses", accesses_json(&writer));
    advise_on_barriers(&writer);
    advise_on_doubles(&writer);
    json_put(entry, "branches", branches_json(&writer));
    json_put(entry, "occupancy", occupancy_json(&writer));
    json_put(entry, "advice", writer.items);
    json_put(entry, "notes", notes_json(&writer));
    return entry;
}
