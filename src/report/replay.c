/* The steps that lead a finding's threads to their fault. */
#include <inttypes.h>
#include <string.h>

#include "report/element.h"
#include "report/execution.h"
#include "report/snippet.h"
#include "report/words.h"

enum { SOURCE_COLUMNS = 56 };
constexpr uint64_t REPLAY_BUDGET = UINT64_C(1) << 34;
constexpr uint64_t FIRST_PATIENCE = UINT64_C(1) << 16;

/* Something that one thread did. A branch has no `inst`. */
typedef struct {
    ValueId inst;
    LocId loc;
    ObservedAccess access; /* if it has a touch */
    uint64_t value;
} Step;

typedef struct {
    const Party *party;
    uint32_t lane;
    VEC(Step) steps; /* the latest */
    uint64_t forgotten, barriers;
    VEC(ObservedAccess) pending;
    bool is_at_fault, has_returned;
} Trail;

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Fault *fault;
    uint32_t most_steps;
    Trail trails[2];
} Tracker;

static void add_step(Tracker *tracker, Trail *trail, Step step)
{
    uint32_t most = tracker->most_steps;
    if (most && trail->steps.count == 2 * most) {
        memmove(trail->steps.items, trail->steps.items + most, most * sizeof(Step));
        trail->steps.count = most;
        trail->forgotten += most;
    }
    VEC_PUSH(tracker->arena, trail->steps, step);
}

static void on_access(void *context, const ObservedAccess *access)
{
    Tracker *tracker = context;
    for (uint32_t i = 0; i < tracker->fault->party_count; i++)
        if (access->lane == tracker->trails[i].lane)
            VEC_PUSH(tracker->arena, tracker->trails[i].pending, *access);
}

static bool is_faulty_access(const Fault *fault, const ObservedAccess *access)
{
    return !fault->has_object || (access->object == fault->object && access->offset <= fault->offset &&
                                  fault->offset - access->offset < access->bytes);
}

static void follow_instruction(Tracker *tracker, Trail *trail, ValueId value, uint64_t result)
{
    const Inst *inst = &tracker->kernel->insts.items[value];
    const Fault *fault = tracker->fault;
    bool is_due = value == trail->party->inst && trail->barriers >= trail->party->barriers_passed;
    bool is_barrier = inst->op == OP_BARRIER && inst->scope >= SCOPE_GROUP;
    VEC_EACH (access, trail->pending) {
        bool is_fault = is_due && is_faulty_access(fault, access);
        if (!trail->is_at_fault && (is_fault || inst->op != OP_GROUP_COPY))
            add_step(tracker, trail, (Step){value, inst->loc, *access, 0});
        trail->is_at_fault |= is_fault;
    }
    if (trail->pending.count)
        return;
    /* An access that reports nothing could not be made. */
    bool is_fault = is_due && (fault->rule != RULE_ASSERTION || !result);
    if (is_fault || (op_flags(inst->op) & OPF_COLLECTIVE) || inst->op == OP_FENCE || inst->op == OP_ASYNC_COMMIT ||
        inst->op == OP_ASYNC_WAIT)
        add_step(tracker, trail, (Step){value, inst->loc, .value = result});
    trail->is_at_fault = is_fault;
    trail->barriers += is_barrier || (inst->op == OP_COLLECT && inst->scope >= SCOPE_GROUP && inst->spaces);
}

static void on_step(void *context, const ObservedStep *step)
{
    Tracker *tracker = context;
    const Block *block = &tracker->kernel->blocks.items[step->block];
    for (Trail *trail = tracker->trails; trail < tracker->trails + tracker->fault->party_count; trail++) {
        bool is_here = !trail->is_at_fault && ((step->lanes[trail->lane / 32] >> (trail->lane % 32)) & 1) &&
                       thread_is_in_group(&trail->party->thread, step->group);
        uint64_t value = is_here && step->values ? step->values[trail->lane & step->wrap] : 0;
        if (is_here && step->inst)
            follow_instruction(tracker, trail, step->inst, value);
        else if (is_here && block->end == END_BRANCH)
            add_step(tracker, trail, (Step){.loc = block->loc, .value = block->successors[!value]});
        trail->has_returned |= is_here && !step->inst && block->end == END_RETURN;
        trail->pending.count = 0;
    }
}

static void on_restart(void *context)
{
    Tracker *tracker = context;
    for (uint32_t i = 0; i < tracker->fault->party_count; i++)
        tracker->trails[i] = (Trail){tracker->trails[i].party, .lane = tracker->trails[i].lane};
}

/* Words */

static const char *access_text(Arena *arena, const Kernel *kernel, const Step *step)
{
    const ObservedAccess *access = &step->access;
    const Inst *inst = &kernel->insts.items[step->inst];
    Element element = {arena_printf(arena, "byte %" PRId64 " behind a loaded pointer", access->offset), nullptr};
    if (access->object != UINT32_MAX)
        element = element_at(arena, &kernel->objects.items[access->object], access->offset, access->bytes);
    const char *verb = access->touch == TOUCH_READ ? "reads" : "writes";
    if (inst->op != OP_LOAD && inst->op != OP_STORE && inst->op != OP_ATOMIC)
        return arena_printf(arena, "%s %s from %s on", verb, text_plural(arena, access->bytes, "byte"), element.name);
    Type type = inst_access_type(kernel, inst);
    const char *value = words_value(arena, type, element.shape && element.shape->is_unsigned, access->bits);
    if (access->touch == TOUCH_ATOMIC)
        return arena_printf(arena, "finds %s = %s atomically", element.name, value);
    return arena_printf(arena, "%s %s = %s", verb, element.name, value);
}

/* The first line with any work on it, from this block on. */
static uint32_t line_reached(const Kernel *kernel, BlockId id)
{
    for (;; id = kernel->blocks.items[id].successors[0]) {
        const Block *block = &kernel->blocks.items[id];
        for (ValueId value = block->first; value < block->last; value++)
            if (kernel->insts.items[value].op != OP_PHI && kernel->insts.items[value].loc)
                return kernel->locs.items[kernel->insts.items[value].loc].line;
        if (block->end != END_JUMP || block->successors[0] <= id)
            return block->end == END_RETURN ? 0 : kernel->locs.items[block->loc].line;
    }
}

static const char *step_text(Arena *arena, const Kernel *kernel, const Step *step)
{
    const Inst *inst = &kernel->insts.items[step->inst];
    if (step->access.touch)
        return access_text(arena, kernel, step);
    if (!step->inst) {
        uint32_t line = line_reached(kernel, (BlockId)step->value);
        return line ? arena_printf(arena, "goes to line %u", line) : "goes to the end";
    }
    switch (inst->op) {
    case OP_FENCE: return "makes a fence";
    case OP_ASYNC_COMMIT: return "commits its copies";
    case OP_ASYNC_WAIT:
    case OP_GROUP_WAIT: return "waits for copies";
    case OP_ASSERT: return "finds the condition false";
    case OP_BARRIER:
    case OP_NAMED_BARRIER: return "comes to the barrier";
    default:
        return op_flags(inst->op) & OPF_COLLECTIVE ? "comes to meet other threads"
                                                   : "makes an access that cannot be made";
    }
}

static json_t *trail_json(Places *places, const Tracker *tracker, const Trail *trail, const Launch *launch)
{
    const Kernel *kernel = tracker->kernel;
    uint32_t most = tracker->most_steps, first = most && trail->steps.count > most ? trail->steps.count - most : 0;
    json_t *steps = json_array();
    for (uint32_t i = first; i < trail->steps.count; i++) {
        const Step *step = &trail->steps.items[i];
        json_array_append_new(steps, json_pack("{so so sb}", "location", places_location(places, kernel, step->loc),
                                               "action", json_text(step_text(places->arena, kernel, step)), "fault",
                                               trail->is_at_fault && i + 1 == trail->steps.count));
    }
    return json_pack("{ss sI so sb}", "name",
                     words_thread(places->arena, words_for(kernel->language), launch, &trail->party->thread),
                     "earlier_steps", (json_int_t)trail->forgotten + first, "steps", steps, "returned",
                     trail->has_returned);
}

/* The fault at the same instructions, or else, if it need not be exact, that of the same threads at the same place in
 * memory. */
static const Fault *find_fault(const Run *run, const Fault *wanted, bool is_exact)
{
    const Fault *alike = nullptr;
    VEC_EACH (fault, run->faults) {
        bool has_insts = fault->rule == wanted->rule && fault->party_count == wanted->party_count;
        bool has_threads = has_insts && fault->has_object == wanted->has_object &&
                           (!fault->has_object || (fault->object == wanted->object && fault->offset == wanted->offset));
        for (uint32_t i = 0; i < fault->party_count; i++) {
            has_insts &= fault->parties[i].inst == wanted->parties[i].inst;
            has_threads &= memcmp(&fault->parties[i].thread, &wanted->parties[i].thread, sizeof(Thread)) == 0;
        }
        if (has_insts)
            return fault;
        alike = has_threads && !alike && !is_exact ? fault : alike;
    }
    return alike;
}

json_t *report_replay(Places *places, const Kernel *kernel, const Semantics *semantics, const Finding *finding,
                      uint32_t most_steps)
{
    const Input *input = &finding->input;
    RunOptions options = {.semantics = *semantics, .budget = REPLAY_BUDGET, .memory_limit = (size_t)1 << 32};
    Tracker tracker = {places->arena, kernel, .most_steps = most_steps};
    /* The run may go on long after the fault, which is seldom far behind the first one. */
    for (options.patience = FIRST_PATIENCE;; options.patience *= 16) {
        Run run = emulate(places->arena, kernel, input, &options);
        bool is_whole = run.end != RUN_GAVE_UP || !run.faults.count || run.work < options.patience;
        if ((tracker.fault = find_fault(&run, &finding->fault, !is_whole)) || is_whole)
            break;
    }
    if (!tracker.fault)
        return nullptr;
    for (uint32_t i = 0; i < tracker.fault->party_count; i++) {
        const Party *party = &tracker.fault->parties[i];
        tracker.trails[i] = (Trail){party, .lane = (uint32_t)launch_linear_id(&input->launch, &party->thread)};
    }
    options.observer = &(Observer){&tracker, on_access, on_step, on_restart};
    emulate(places->arena, kernel, input, &options);
    json_t *replay = report_heading(places, kernel), *threads = json_array();
    for (uint32_t i = 0; i < tracker.fault->party_count; i++)
        json_array_append_new(threads, trail_json(places, &tracker, &tracker.trails[i], &input->launch));
    json_put(replay, "finding", report_finding(places, kernel, semantics, &(Finding){*tracker.fault, true, *input}));
    json_put(replay, "threads", threads);
    return replay;
}

/* Text */

static void print_step(Printer *printer, Arena *arena, const json_t *step, const json_t *previous, const char *file)
{
    const json_t *location = json_object_get(step, "location"), *before = json_object_get(previous, "location");
    const char *source = json_get_text(location, "source");
    bool same_line = snippet_same_line(location, before);
    bool is_fault = json_is_true(json_object_get(step, "fault"));
    source = same_line ? "" : source + strspn(source, " \t");
    if (!same_line && !json_has_text(location, "file", file))
        source = arena_printf(arena, "(%s) %s", json_get_text(location, "file"), source);
    const char *cut = source, *end = source + strlen(source);
    int shown = 0;
    for (; cut < end && shown < SOURCE_COLUMNS; shown++)
        text_next(&cut, end);
    snippet_ink(printer, INK_BLUE,
                arena_printf(arena, "%5.0" PRId64 " | ", same_line ? 0 : json_get_integer(location, "line")));
    snippet_ink(printer, INK_PLAIN,
                arena_printf(arena, "%.*s%-*s", (int)(cut - source), source, SOURCE_COLUMNS - shown + 4,
                             cut < end ? "..." : ""));
    snippet_ink(printer, is_fault ? INK_RED : INK_PLAIN,
                arena_printf(arena, "%s%s", json_get_text(step, "action"), is_fault ? "  <- here" : ""));
    fputc('\n', printer->out);
}

void report_print_replay(Printer *printer, const json_t *replay)
{
    Arena arena = {};
    report_print_finding(printer, json_object_get(replay, "finding"), true);
    JSON_EACH (thread, json_object_get(replay, "threads")) {
        const json_t *previous = nullptr;
        uint64_t earlier = (uint64_t)json_get_integer(thread, "earlier_steps");
        fputs(thread_index ? "\n" : "", printer->out);
        snippet_ink(printer, INK_BOLD, json_get_text(thread, "name"));
        fputs(":\n", printer->out);
        if (earlier)
            fprintf(printer->out, "      | (%s; --steps=0 shows all)\n", text_plural(&arena, earlier, "earlier step"));
        JSON_EACH (step, json_object_get(thread, "steps")) {
            print_step(printer, &arena, step, previous, json_get_text(replay, "file"));
            previous = step;
        }
        if (json_is_true(json_object_get(thread, "returned")))
            fprintf(printer->out, "      | %*sreturns\n", SOURCE_COLUMNS + 4, "");
    }
    arena_free(&arena);
}
