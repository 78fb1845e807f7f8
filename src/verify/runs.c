/* The emulator's runs, within the budget of a case. One whose outcome is known is not made again. */
#include "verify/case.h"

enum { PATIENCE = 250 * 1000 };

/* A run that showed no fault. */
typedef struct {
    Run run;
    uint64_t budget;
} PastRun;

bool is_steered_by_data(Case *subject)
{
    const Kernel *kernel = subject->subject.kernel;
    if (subject->steering)
        return subject->steering == STEERED_BY_DATA;
    Arena scratch = {0};
    Slice slice = slice_kernel(&scratch, kernel, subject->subject.problem->semantics.rules, SLICE_ADDRESSES);
    subject->steering = STEERED_BY_ARGUMENTS;
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        Op op = kernel->insts.items[value].op;
        if (slice.used[value] && ((op_flags(op) & OPF_READS) || op == OP_ANY || op == OP_UNDEF || op == OP_IMAGE_READ))
            subject->steering = STEERED_BY_DATA;
    }
    arena_free(&scratch);
    return subject->steering == STEERED_BY_DATA;
}

static uint64_t mix_all(uint64_t key, const uint64_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        key = mix_pair(key, numbers[i]);
    return key;
}

/* Of all but the contents of memory. Two inputs with one key would cost a finding at worst. */
static uint64_t shape_key(const Kernel *kernel, const Input *input, unsigned rules)
{
    uint64_t key = mix_all(rules, (uint64_t[]){input->launch.work_dim, input->zero_quotients, input->groups.count}, 3);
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

/* NULL if there is none, or if it was cut short and might now get further. */
static const Run *past_run(const Case *subject, uint64_t key, uint64_t budget)
{
    const PastRun *past = table_get(&subject->past_runs, key).pointer;
    if (!past)
        return NULL;
    bool was_cut_short = past->run.end == RUN_GAVE_UP && past->run.work >= past->budget / 2;
    return was_cut_short && budget > past->budget ? NULL : &past->run;
}

/* In haste a known run counts as a try all the same, so that what is left is put off rather than rushed. */
static Run run_or_recall(Case *subject, const Input *input, const RunOptions *options)
{
    Arena *arena = subject->subject.terms->arena;
    uint64_t shape = shape_key(subject->subject.kernel, input, options->semantics.rules),
             whole = contents_key(shape, input);
    const Run *known = past_run(subject, whole, options->budget), *alike = past_run(subject, shape, options->budget);
    if (!known && alike && !is_steered_by_data(subject))
        known = alike;
    if (known)
        return subject->pace == PACE_HASTY ? charged(subject, *known) : *known;
    Run run = charged(subject, emulate(subject->arena, subject->subject.kernel, input, options));
    subject->outcome->work.replays++;
    if (run.faults.count)
        return run;
    Word past = {.pointer = arena_copy(arena, &(PastRun){run, options->budget}, sizeof(PastRun))};
    table_put(arena, &subject->past_runs, whole, past);
    /* Threads that met with equal values may have different ones on other contents. */
    if (!run.coincidences.count)
        table_put(arena, &subject->past_runs, shape, past);
    return run;
}

static Run run_with(Case *subject, const Input *input, unsigned rules, uint64_t allowance, uint64_t patience)
{
    RunOptions options = {
        .semantics = subject->subject.problem->semantics, .patience = patience, .want_coincidences = true};
    options.semantics.rules = rules;
    options.budget = subject->run_budget < allowance ? subject->run_budget : allowance;
    if (!options.budget)
        subject->run_failure = subject->run_failure ? subject->run_failure : "the run is too long";
    if (!options.budget || deciders_timed_out(subject->subject.deciders))
        return (Run){.end = RUN_GAVE_UP};
    Run run = run_or_recall(subject, input, &options);
    if (subject->subject.problem->contents.count && (run.faults.count || run.coincidences.count) &&
        !run_respects_contents(subject, input, options))
        return (Run){.end = RUN_EXCLUDED};
    if (run.end == RUN_GAVE_UP && !input->alone.count)
        subject->run_failure = run.reason;
    return run;
}

Run run_input(Case *subject, const Input *input, unsigned rules, uint64_t allowance)
{
    return run_with(subject, input, rules, allowance, PATIENCE);
}

Run run_to_first_fault(Case *subject, const Input *input, unsigned rules, uint64_t allowance)
{
    return run_with(subject, input, rules, allowance, 1);
}

bool run_collides(const Run *run, const ObjectId *object)
{
    VEC_EACH (pair, run->coincidences)
        if (object && pair->has_object && pair->object == *object)
            return true;
    return run->faults.count;
}
