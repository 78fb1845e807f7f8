/* A finding in words: its headline, the label on each place, and the input that shows it. */
#include <inttypes.h>
#include <string.h>

#include "report/element.h"
#include "report/report.h"
#include "report/witness.h"
#include "report/words.h"

enum { MOST_VALUES_SHOWN = 12 };

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Words *words;
    const Finding *finding;
    const Fault *fault;
    const Object *object; /* or nullptr */
    const char *element;  /* in backquotes, or "memory" */
} Subject;

static const Inst *inst_of(const Subject *subject, uint32_t party)
{
    return &subject->kernel->insts.items[subject->fault->parties[party].inst];
}

static Touch touch_of(const Subject *subject, uint32_t party)
{
    if (subject->fault->parties[party].touch != TOUCH_NONE)
        return subject->fault->parties[party].touch;
    Op op = inst_of(subject, party)->op;
    if (op == OP_ATOMIC)
        return TOUCH_ATOMIC;
    return op_flags(op) & OPF_WRITES ? TOUCH_WRITE : TOUCH_READ;
}

static const char *verb_of(const Subject *subject, uint32_t party)
{
    Touch touch = touch_of(subject, party);
    if (touch == TOUCH_ATOMIC)
        return inst_of(subject, party)->sub == ATOMIC_LOAD ? "atomically reads" : "atomically updates";
    return touch == TOUCH_WRITE ? "writes" : "reads";
}

static const char *thread_of(const Subject *subject, uint32_t party)
{
    return words_thread(subject->arena, subject->words, &subject->finding->input.launch,
                        &subject->fault->parties[party].thread);
}

static bool within_one_thread(const Fault *fault)
{
    return fault->party_count == 2 && memcmp(&fault->parties[0].thread, &fault->parties[1].thread, sizeof(Thread)) == 0;
}

static const char *meeting_name(const Inst *inst)
{
    switch (inst->op) {
    case OP_WARP_SYNC: return "warp barrier";
    case OP_SHUFFLE: return "shuffle";
    case OP_BALLOT:
    case OP_MATCH: return "vote";
    case OP_WARP_REDUCE:
    case OP_COLLECT: return "collective operation";
    case OP_GROUP_COPY: return "group copy";
    case OP_GROUP_WAIT: return "wait";
    default: return "barrier";
    }
}

/* The emulator lists who arrived only where some thread is missed at the operation itself. */
static bool takes_from_nobody(const Subject *subject)
{
    return subject->finding->confirmed && inst_of(subject, 0)->op == OP_SHUFFLE && !subject->fault->arrived;
}

static const char *assertion_name(const Subject *subject)
{
    const Inst *inst = inst_of(subject, 0);
    return inst->op == OP_ASSERT && inst->name ? inst->name : "assertion";
}

static const char *race_headline(const Subject *subject)
{
    const char *thread = subject->words->thread, *first = verb_of(subject, 0);
    if (subject->fault->party_count < 2 || within_one_thread(subject->fault))
        return arena_printf(subject->arena, "%s is used while a copy of it is still under way", subject->element);
    const char *second = verb_of(subject, 1);
    bool apart = fault_spans_groups(subject->fault);
    if (touch_of(subject, 0) == TOUCH_ATOMIC && touch_of(subject, 1) == TOUCH_ATOMIC)
        return arena_printf(subject->arena, "two %ss use %s with atomics whose scope does not cover both", thread,
                            subject->element);
    if (touch_of(subject, 0) == TOUCH_WRITE && touch_of(subject, 1) == TOUCH_WRITE)
        return arena_printf(subject->arena, "two %ss%s both write %s", thread,
                            apart ? arena_printf(subject->arena, " in different %ss", subject->words->group) : "",
                            subject->element);
    const char *other = apart ? arena_printf(subject->arena, "one in another %s", subject->words->group) : "another";
    return arena_printf(subject->arena, "one %s %s %s while %s %s it", thread, first, subject->element, other, second);
}

static const char *bounds_headline(const Subject *subject)
{
    const char *text =
        arena_printf(subject->arena, "%s %s %s", thread_of(subject, 0), verb_of(subject, 0), subject->element);
    if (!subject->object)
        return arena_printf(subject->arena, "%s outside every object", text);
    uint64_t size = subject->finding->input.object_bytes[subject->fault->object];
    if (subject->fault->offset < 0)
        return arena_printf(subject->arena, "%s, before the start of `%s`", text, subject->object->name);
    if (size == SIZE_UNKNOWN)
        return arena_printf(subject->arena, "%s, outside `%s`", text, subject->object->name);
    const char *reach = (uint64_t)subject->fault->offset < size
                            ? arena_printf(subject->arena, " as %u bytes", subject->fault->bytes)
                            : "";
    return arena_printf(subject->arena, "%s%s, but `%s` has %s", text, reach, subject->object->name,
                        element_extent(subject->arena, subject->object, size));
}

/* What happens, to follow the name of the fault. */
static const char *event_of(const Subject *subject)
{
    Arena *arena = subject->arena;
    const char *thread = thread_of(subject, 0), *verb = verb_of(subject, 0);
    switch (subject->fault->rule) {
    case RULE_RACE: return race_headline(subject);
    case RULE_DIVERGENCE:
        if (takes_from_nobody(subject))
            return arena_printf(arena, "%s uses the value of a lane that takes no part", thread);
        if (subject->fault->party_count == 2 && subject->fault->parties[0].inst == subject->fault->parties[1].inst)
            return arena_printf(arena, "%ss reach it in different iterations, or with different arguments",
                                subject->words->thread);
        return arena_printf(arena, "some %ss wait at it for others that never come", subject->words->thread);
    case RULE_BOUNDS: return bounds_headline(subject);
    case RULE_ASSERTION: return arena_printf(arena, "it is false for %s", thread);
    case RULE_NULL: return arena_printf(arena, "%s %s through a null pointer", thread, verb);
    case RULE_CONSTANT:
        return arena_printf(arena, "%s %s %s, which is %s", thread, verb, subject->element,
                            touch_of(subject, 0) == TOUCH_READ ? "write-only" : "read-only");
    default: return arena_printf(arena, "%s %s %s before anything has written it", thread, verb, subject->element);
    }
}

static const char *fault_name(const Subject *subject)
{
    switch (subject->fault->rule) {
    case RULE_RACE: return "data race";
    case RULE_DIVERGENCE: return arena_printf(subject->arena, "divergent %s", meeting_name(inst_of(subject, 0)));
    case RULE_BOUNDS: return "out-of-bounds access";
    case RULE_ASSERTION: return arena_printf(subject->arena, "failed %s", assertion_name(subject));
    case RULE_NULL: return "null access";
    case RULE_CONSTANT: return "forbidden access";
    default: return "uninitialised read";
    }
}

static const char *headline(const Subject *subject)
{
    const char *name = fault_name(subject), *kernel = subject->kernel->instance;
    if (subject->finding->confirmed)
        return arena_printf(subject->arena, "%s in `%s`: %s", name, kernel, event_of(subject));
    const char *target = subject->object ? arena_printf(subject->arena, " on %s", subject->element) : "";
    return arena_printf(subject->arena, "possible %s%s in `%s`: it was neither ruled out nor seen in a run", name,
                        target, kernel);
}

static const char *label(const Subject *subject, uint32_t party)
{
    const Fault *fault = subject->fault;
    const char *who = subject->finding->confirmed
                          ? thread_of(subject, party)
                          : arena_printf(subject->arena, "%s %s", party ? "another" : "some", subject->words->thread);
    if (fault->rule == RULE_ASSERTION)
        return arena_printf(subject->arena, "%s for %s", subject->finding->confirmed ? "false" : "may be false", who);
    if (fault->rule != RULE_DIVERGENCE)
        return arena_printf(subject->arena, "%s %s %s", who, verb_of(subject, party), subject->element);
    if (party == 0)
        return arena_printf(subject->arena, "%s %s here", who, takes_from_nobody(subject) ? "takes it" : "waits");
    bool same = fault->parties[0].inst == fault->parties[1].inst;
    return arena_printf(subject->arena, "%s %s", who, same ? "is here too, but out of step" : "is here instead");
}

static json_t *locations_json(Places *places, const Subject *subject)
{
    json_t *locations = json_array();
    for (uint32_t party = 0; party < subject->fault->party_count; party++) {
        if (!subject->fault->parties[party].inst)
            continue;
        json_t *location = places_location(places, subject->kernel, inst_of(subject, party)->loc);
        json_put(location, "label", json_text(label(subject, party)));
        json_array_append_new(locations, location);
    }
    if (json_array_size(locations) == 0)
        json_array_append_new(locations, places_location(places, subject->kernel, 0));
    return locations;
}

static const char *launch_text(const Subject *subject)
{
    const Launch *launch = &subject->finding->input.launch;
    const char *text = arena_printf(subject->arena, "%s %s, %s %s", subject->words->local_size,
                                    words_coordinates(subject->arena, launch->local_size, launch->local_size),
                                    subject->words->num_groups,
                                    words_coordinates(subject->arena, launch->num_groups, launch->num_groups));
    const uint64_t *offset = launch->global_offset, used[3] = {0, offset[1] ? 2 : 0, offset[2] ? 2 : 0};
    if (offset[0] || offset[1] || offset[2])
        return arena_printf(subject->arena, "%s, global offset %s", text,
                            words_coordinates(subject->arena, offset, used));
    return text;
}

/* "a = 1, b = 2 and 3 more" from the entries whose value is worth showing; nullptr if there is none. */
static const char *values_text(Arena *arena, const json_t *entries, const char *name_key)
{
    const char *text = nullptr;
    size_t count = 0;
    JSON_EACH (entry, entries)
        if (!json_has_text(entry, "value", "buffer") && ++count <= MOST_VALUES_SHOWN)
            text = text_join(
                arena, text, ", ",
                arena_printf(arena, "%s = %s", json_get_text(entry, name_key), json_get_text(entry, "value")));
    return count > MOST_VALUES_SHOWN ? arena_printf(arena, "%s and %zu more", text, count - MOST_VALUES_SHOWN) : text;
}

static bool reads_memory(const Kernel *kernel)
{
    VEC_EACH (inst, kernel->insts)
        if (op_flags(inst->op) & OPF_READS)
            return true;
    return false;
}

static bool has_device_fence(const Kernel *kernel)
{
    VEC_EACH (inst, kernel->insts)
        if (inst->op == OP_FENCE && inst->scope >= SCOPE_DEVICE)
            return true;
    return false;
}

static bool is_device_variable(const Kernel *kernel, const Object *object)
{
    VEC_EACH (param, kernel->params)
        if (param->type == TYPE_PTR && param->object == object - kernel->objects.items)
            return false;
    return kernel->language == LANGUAGE_CUDA && object->space == SPACE_GLOBAL && object->sized && !object->initial;
}

/* A reader takes a device variable to hold its initialiser, unless told otherwise. nullptr if there is nothing to tell.
 */
static const char *variables_text(const Subject *subject)
{
    Strings names = {};
    VEC_EACH (object, subject->kernel->objects)
        if (is_device_variable(subject->kernel, object))
            VEC_PUSH(subject->arena, names, arena_printf(subject->arena, "`%s`", object->name));
    if (!names.count)
        return nullptr;
    return arena_printf(
        subject->arena,
        "the host may have changed %s, so the run starts from seeded values there too; __requires can state them",
        strings_join(subject->arena, names, ", "));
}

static const char *memory_text(const Subject *subject, const json_t *witness)
{
    static const char *const fills[] = {
        [FILL_ZERO] = "zero",
        [FILL_COUNTING] = "its own index",
        [FILL_SMALL] = "a small seeded value",
        [FILL_RANDOM] = "a seeded random value",
        [FILL_MIXED] = "zero, its own index or a small seeded value, by buffer",
    };
    Fill fill = subject->finding->input.fill;
    const json_t *patches = json_object_get(json_object_get(witness, "contents"), "patches");
    const char *listed = values_text(subject->arena, patches, "element");
    if (listed)
        return arena_printf(subject->arena, "%s; every other element holds %s", listed, fills[fill]);
    if (fill == FILL_ZERO || !reads_memory(subject->kernel))
        return nullptr;
    return arena_printf(subject->arena, "each element holds %s", fills[fill]);
}

static const char *absence_text(const Subject *subject, const json_t *witness)
{
    const Fault *fault = subject->fault;
    const char *text = nullptr, *digits = json_get_text(witness, "arrived");
    if (fault->party_count == 2 && !fault->parties[1].inst)
        text = arena_printf(subject->arena, "%s finishes without reaching it", thread_of(subject, 1));
    uint64_t all = 0, arrived = 0;
    for (const char *digit = digits; *digit; digit++) {
        all += *digit != '-';
        arrived += *digit == '1';
    }
    if (all == 0)
        return text;
    const char *team = strchr(digits, '-') ? subject->words->warp : subject->words->group;
    return text_join(subject->arena, text, "; ",
                     arena_printf(subject->arena, "%" PRIu64 " of the %s's %s arrive%s", arrived, team,
                                  text_plural(subject->arena, all, subject->words->thread), arrived == 1 ? "s" : ""));
}

static const char *explanation(const Subject *subject, const json_t *witness)
{
    const Fault *fault = subject->fault;
    if (fault->rule == RULE_DIVERGENCE)
        return absence_text(subject, witness);
    if (fault->rule != RULE_RACE || fault->party_count < 2 || within_one_thread(fault) || !subject->object)
        return nullptr;
    if ((inst_of(subject, 0)->flags | inst_of(subject, 1)->flags) & INST_INCIDENTAL)
        return "the compiler reads and writes a whole vector or word to get at one component or bit-field";
    if (fault_spans_groups(fault) && has_device_fence(subject->kernel))
        return "a hand-over takes two fences: one before the atomic that signals, and one after the atomic that sees "
               "it";
    if (fault_spans_groups(fault))
        return arena_printf(subject->arena, "a barrier orders only the %ss of one %s", subject->words->thread,
                            subject->words->group);
    bool is_coherent = true;
    for (uint32_t party = 0; party < 2; party++)
        is_coherent &= inst_of(subject, party)->op == OP_ATOMIC || inst_of(subject, party)->scope != SCOPE_WARP;
    if (fault->parties[0].barriers_passed != fault->parties[1].barriers_passed && !is_coherent)
        return arena_printf(subject->arena, "`%s` is not declared `coherent`, so no barrier orders the accesses to it",
                            subject->object->name);
    if (fault->parties[0].barriers_passed != fault->parties[1].barriers_passed)
        return arena_printf(subject->arena, "no barrier between the two orders %s memory for both %ss",
                            words_space(subject->words, subject->object->space), subject->words->thread);
    return nullptr;
}

/* The IR splits a vector access into its components, but the source names the whole vector. */
static const char *element_name(const Subject *subject)
{
    const Fault *fault = subject->fault;
    const Inst *inst = inst_of(subject, 0);
    if (!subject->finding->confirmed)
        return subject->object->name;
    bool as_vectors = inst->vector_bytes && (fault->party_count < 2 || inst_of(subject, 1)->vector_bytes);
    Element whole = element_at(subject->arena, subject->object,
                               (int64_t)((uint64_t)fault->offset - inst->vector_offset), inst->vector_bytes);
    return as_vectors && whole.shape ? whole.name
                                     : element_at(subject->arena, subject->object, fault->offset, fault->bytes).name;
}

json_t *report_finding(Places *places, const Kernel *kernel, const Semantics *semantics, const Finding *finding)
{
    Arena *arena = places->arena;
    const Fault *fault = &finding->fault;
    Subject subject = {arena, kernel, words_for(kernel->language), finding, fault, nullptr, "memory"};
    if (fault->has_object) {
        subject.object = &kernel->objects.items[fault->object];
        subject.element = arena_printf(arena, "`%s`", element_name(&subject));
    }
    json_t *entry = json_pack("{ss sb}", "rule", rule_name(fault->rule), "confirmed", finding->confirmed);
    json_put(entry, "message", json_text(headline(&subject)));
    json_put(entry, "object", json_text(subject.object ? subject.object->name : nullptr));
    json_put(entry, "locations", locations_json(places, &subject));
    json_t *details = json_object();
    json_put(entry, "details", details);
    if (!finding->confirmed)
        return entry;
    json_t *witness = witness_json(arena, places->source, kernel, semantics, finding);
    json_put(details, "launch", json_text(launch_text(&subject)));
    json_put(details, "arguments", json_text(values_text(arena, json_object_get(witness, "arguments"), "name")));
    json_put(details, "memory", json_text(memory_text(&subject, witness)));
    if (finding->input.fill >= FILL_SMALL)
        json_put(details, "variables", json_text(variables_text(&subject)));
    json_put(details, "note", json_text(explanation(&subject, witness)));
    json_put(entry, "witness", witness);
    return entry;
}
