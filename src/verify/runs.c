/* The emulator's runs, within the budget of a case. One whose outcome is known is not made again. */
#include "verify/case.h"

typedef struct {
    Run run;
    RunOptions options;
} PastRun;

bool is_steered_by(Case *subject, ValueId value)
{
    if (!subject->steering)
        subject->steering = slice_kernel(subject->subject.terms->arena, subject->subject.kernel,
                                         subject->subject.problem->semantics.rules, SLICE_ADDRESSES)
                                .used;
    return subject->steering[value];
}

bool is_steered_by_data(Case *subject)
{
    const Kernel *kernel = subject->subject.kernel;
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        Op op = kernel->insts.items[value].op;
        if (((op_flags(op) & OPF_READS) || op == OP_ANY || op == OP_UNDEF || op == OP_IMAGE_READ) &&
            is_steered_by(subject, value))
            return true;
    }
    return false;
}

static uint64_t mix_all(uint64_t key, const uint64_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        key = mix_pair(key, numbers[i]);
    return key;
}

/* Of all but the contents of memory. No proof rests on inputs with one key being equal. */
static uint64_t shape_key(const Kernel *kernel, const Input *input, const RunOptions *options)
{
    uint64_t key = mix_all(options->semantics.rules,
                           (uint64_t[]){options->only_addresses, input->launch.work_dim, input->zero_quotients,
                                        input->take_turns, input->groups.count},
                           5);
    key = mix_all(mix_all(key, input->launch.local_size, 3), input->launch.num_groups, 3);
    key = mix_all(mix_all(key, input->params, kernel->params.count), input->object_bytes, kernel->objects.count);
    VEC_EACH (group, input->groups)
        key = mix_all(key, group->group, 3);
    VEC_EACH (thread, input->alone)
        key = mix_all(mix_all(key, thread->group, 3), thread->local, 3);
    return key;
}

static uint64_t contents_key(uint64_t key, const Input *input)
{
    key = mix_pair(mix_pair(key, input->fill), input->fill > FILL_COUNTING ? input->seed : 0);
    VEC_EACH (patch, input->patches)
        key = mix_all(key, (uint64_t[]){patch->object, (uint64_t)patch->offset, patch->bytes, patch->bits}, 4);
    VEC_EACH (choice, input->choices)
        key = mix_pair(mix_pair(key, choice->inst), choice->bits);
    return key;
}

static Run charged(Case *subject, Run run)
{
    subject->run_budget -= run.work < subject->run_budget ? run.work : subject->run_budget;
    return run;
}

/* nullptr if there is none, or if it stopped early and might now get further. */
static const Run *past_run(const Case *subject, uint64_t key, const RunOptions *options)
{
    const PastRun *past = table_get(&subject->past_runs, key).pointer;
    if (!past || (past->run.is_over_budget && options->budget > past->options.budget && !past->run.faults.count))
        return nullptr;
    bool is_as_patient = past->options.patience >= options->patience;
    if (past->run.faults.count)
        return is_as_patient ? &past->run : nullptr;
    bool has_stopped_at_meeting = past->run.has_met_as_awaited && past->run.end != RUN_FINISHED;
    return !has_stopped_at_meeting || (is_as_patient && run_has_coincidences(&past->run, options->awaited)) ? &past->run
                                                                                                            : nullptr;
}

/* In haste a known run counts as a try all the same, so that what is left is put off rather than rushed. */
static Run run_or_recall(Case *subject, const Input *input, const RunOptions *options)
{
    Arena *arena = subject->subject.terms->arena;
    uint64_t shape = shape_key(subject->subject.kernel, input, options), whole = contents_key(shape, input);
    const Run *known = past_run(subject, whole, options), *alike = past_run(subject, shape, options);
    if (!known && alike && !is_steered_by_data(subject))
        known = alike;
    if (known)
        return subject->pace == PACE_HASTY ? charged(subject, *known) : *known;
    Run run = charged(subject, emulate(subject->arena, subject->subject.kernel, input, options));
    subject->outcome->work.replays++;
    Word past = {.pointer = arena_copy(arena, &(PastRun){run, *options}, sizeof(PastRun))};
    table_put(arena, &subject->past_runs, whole, past);
    /* Threads that met with equal values may have different ones on other contents. */
    if (!run.faults.count && !run.coincidences.count)
        table_put(arena, &subject->past_runs, shape, past);
    return run;
}

Run run_with(Case *subject, const Input *input, unsigned rules, RunOptions options)
{
    options.semantics = subject->subject.problem->semantics;
    options.semantics.rules = rules;
    options.want_coincidences = true;
    options.budget = subject->run_budget < options.budget ? subject->run_budget : options.budget;
    if (!options.budget || deciders_timed_out(subject->subject.deciders))
        return (Run){.end = RUN_GAVE_UP, .reason = "the run is too long", .is_over_budget = true};
    Run run = run_or_recall(subject, input, &options);
    if (subject->subject.problem->contents.count && (run.faults.count || run.coincidences.count) &&
        !run_respects_contents(subject, input, options))
        return (Run){.end = RUN_EXCLUDED};
    return run;
}

Run run_input(Case *subject, const Input *input, unsigned rules, uint64_t allowance)
{
    return run_with(subject, input, rules, (RunOptions){.budget = allowance, .patience = RUN_PATIENCE});
}

Run run_to_first_fault(Case *subject, const Input *input, unsigned rules, uint64_t allowance)
{
    return run_with(subject, input, rules, (RunOptions){.budget = allowance, .patience = 1});
}

Encounter doubt_encounter(const Doubt *doubt)
{
    return (Encounter){{doubt->insts[0], doubt->insts[1]}, doubt->other && (doubt->other->kind & TWIN_OWN_GROUP)};
}

typedef struct {
    uint64_t work;
    unsigned fills; /* a bit for each */
} Harmless;

static Harmless *harmless_for(Case *subject, const Doubt *doubt)
{
    Arena *arena = subject->subject.terms->arena;
    uint64_t key = mix_pair(mix_pair(doubt->insts[0], doubt->insts[1]), doubt_encounter(doubt).spans_groups);
    if (!table_get(&subject->harmless_meetings, key).pointer)
        table_put(arena, &subject->harmless_meetings, key, (Word){.pointer = ARENA_NEW(arena, Harmless)});
    return table_get(&subject->harmless_meetings, key).pointer;
}

void note_harmless(Case *subject, const Doubt *doubt, Fill fill, const Run *run)
{
    Encounter encounter = doubt_encounter(doubt);
    if (!run_has_coincidences(run, (Encounters){&encounter, 1, 1}) ||
        (run->end != RUN_FINISHED && !run->has_met_as_awaited))
        return;
    Harmless *harmless = harmless_for(subject, doubt);
    harmless->work += run->work;
    harmless->fills |= 1U << fill;
}

bool has_seemed_harmless(Case *subject, const Doubt *doubt)
{
    enum { ENOUGH_WORK = 1'000'000, ENOUGH_FILLS = 2 };
    const Harmless *harmless = harmless_for(subject, doubt);
    return harmless->work >= ENOUGH_WORK && __builtin_popcount(harmless->fills) >= ENOUGH_FILLS &&
           !is_steered_by_data(subject);
}

bool run_collides(const Run *run, const ObjectId *object)
{
    VEC_EACH (pair, run->coincidences)
        if (object && pair->has_object && pair->object == *object)
            return true;
    return run->faults.count;
}
