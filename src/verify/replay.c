/* Runs the input that a doubt's model stands for. */
#include "verify/replay.h"

enum {
    WHOLE_ALLOWANCE = 500 * 1000,
    HASTY_ALLOWANCE = 2 * 1000 * 1000,
    ALONE_ALLOWANCE = 4 * 1000 * 1000,
    RUN_ALLOWANCE = 10 * 1000 * 1000,
    EXACT_RUN_ALLOWANCE = 100 * 1000 * 1000,
    COSTLY_RUN = 1000 * 1000,
    MOST_HARMLESS_FILLS = 2,
    MOST_WAITED_FOR = 256
};

typedef struct {
    Case *subject;
    const Summary *summary;
    const Doubt *doubt;
    Model *model;
    Aim aim;
    uint64_t allowance;
} Replay;

/* Whether a group may wait for others, or count them, before it gets to the fault. */
static bool hands_off(const Summary *summary)
{
    VEC_EACH (access, summary->accesses)
        if (access->touch == TOUCH_ATOMIC && summary->kernel->objects.items[access->object].space == SPACE_GLOBAL &&
            summary_mentions(summary, access->result))
            return true;
    return summary->fences.count;
}

/* The first or the second thread of a doubt. They are one if it is about a single thread. */
static Thread thread_in(Model *model, const Summary *summary, const Twin *twin)
{
    Thread thread;
    for (int d = 0; d < 3; d++) {
        thread.group[d] = (uint64_t)model_value(model, (twin ? twin->group_id : summary->group_id)[d]);
        thread.local[d] = (uint64_t)model_value(model, (twin ? twin->local_id : summary->local_id)[d]);
    }
    return thread;
}

static void choose_groups(Case *subject, const Summary *summary, const Doubt *doubt, Model *model, Input *input,
                          size_t attempt)
{
    bool reversed = attempt % 2;
    Thread own = thread_in(model, summary, NULL), other = thread_in(model, summary, doubt->other);
    VEC_EACH (meeting, summary->meetings)
        if (meeting->scope == SCOPE_DEVICE)
            return;
    uint64_t total = attempt && hands_off(summary) ? launch_product(input->launch.num_groups) : 0;
    input->groups = (__typeof__(input->groups)){0};
    for (uint64_t i = 0; total <= MOST_WAITED_FOR && i < total; i++) {
        Thread third = launch_group(&input->launch, i);
        if (!thread_is_in_group(&own, third.group) && !thread_is_in_group(&other, third.group))
            VEC_PUSH(subject->arena, input->groups, third);
    }
    VEC_PUSH(subject->arena, input->groups, reversed ? other : own);
    if (!thread_is_in_group(&own, other.group))
        VEC_PUSH(subject->arena, input->groups, reversed ? own : other);
}

static Run run_within(const Replay *replay, const Input *input, uint64_t allowance)
{
    unsigned rules = replay->summary->problem->semantics.rules & ~RULE_BIT(RULE_UNINIT);
    return (replay->aim == AIM_COLLISION ? run_to_first_fault : run_input)(replay->subject, input, rules, allowance);
}

/* Whole groups show the most. Where they take long, the doubt's own threads may get there without the others. */
static Run run_whole_or_alone(const Replay *replay, Input *input)
{
    const Summary *summary = replay->summary;
    if (summary->meetings.count || summary->problem->semantics.lockstep || hands_off(summary))
        return run_within(replay, input, replay->allowance);
    if (!input->alone.count) {
        Run whole = run_within(replay, input, WHOLE_ALLOWANCE);
        if (whole.end != RUN_GAVE_UP || whole.faults.count)
            return whole;
        VEC_PUSH(replay->subject->arena, input->alone, thread_in(replay->model, summary, NULL));
        if (replay->doubt->other)
            VEC_PUSH(replay->subject->arena, input->alone, thread_in(replay->model, summary, replay->doubt->other));
    }
    Run run = run_within(replay, input, (uint64_t)wide_max(replay->allowance / 4, ALONE_ALLOWANCE));
    if (run.faults.count || run.coincidences.count)
        return run;
    input->alone = (__typeof__(input->alone)){0};
    return run_within(replay, input, replay->allowance);
}

static uint64_t meeting_key(const Doubt *doubt)
{
    return mix_pair(mix_pair(doubt->insts[0], doubt->insts[1]), doubt->other ? doubt->other->kind : TWIN_COUNT);
}

/* Threads that have computed equal values at length, on contents of several kinds, will go on doing so. */
static bool has_seemed_harmless(Case *subject, const Doubt *doubt)
{
    return __builtin_popcountll(table_get(&subject->harmless, meeting_key(doubt)).number) >= MOST_HARMLESS_FILLS &&
           !is_steered_by_data(subject);
}

static void note_harmless(Case *subject, const Doubt *doubt, Fill fill, const Run *run)
{
    bool have_met = false;
    VEC_EACH (pair, run->coincidences)
        for (int flip = 0; flip < 2; flip++)
            have_met |= pair->parties[flip].inst == doubt->insts[0] && pair->parties[!flip].inst == doubt->insts[1];
    uint64_t key = meeting_key(doubt);
    if (have_met && run->end == RUN_FINISHED && run->work >= COSTLY_RUN)
        table_put(subject->subject.terms->arena, &subject->harmless, key,
                  (Word){.number = table_get(&subject->harmless, key).number | 1U << fill});
}

static uint64_t allowance_for(const Case *subject, bool is_real)
{
    if (subject->pace == PACE_HASTY)
        return HASTY_ALLOWANCE;
    /* Without params there is little else to spend the budget on. */
    bool may_be_long = subject->pace == PACE_PATIENT && (is_real || !subject->subject.kernel->params.count);
    return may_be_long ? EXACT_RUN_ALLOWANCE : RUN_ALLOWANCE;
}

bool doubt_is_exact(Terms *terms, const Doubt *doubt)
{
    return !(term_all(terms, doubt->formulas.items, doubt->formulas.count)->traits & TRAIT_UNKNOWN);
}

/* Memory that the model does not fix decides whether values differ, and which way tests of floats go. */
Sighting replay_model(Case *subject, const Summary *summary, const Doubt *doubt, Model *model, Aim aim)
{
    static const Fill FILLS[] = {FILL_COUNTING, FILL_SMALL, FILL_ZERO, FILL_RANDOM};
    Input input = input_from_model(subject, summary, model);
    if (launch_product(input.launch.num_groups) > MOST_WAITED_FOR)
        advance_counters(subject, summary, model, &input);
    bool is_real = doubt_is_exact(summary->terms, doubt), records = aim != AIM_COLLISION;
    Replay replay = {subject, summary, doubt, model, aim, allowance_for(subject, is_real)};
    const ObjectId *contested = doubt->accesses[1] ? &doubt->accesses[1]->object : NULL;
    for (size_t i = 0; i < (aim == AIM_ONE_RUN ? 1 : COUNT_OF(FILLS)); i++) {
        if (records && has_seemed_harmless(subject, doubt))
            return SIGHTING_NONE;
        input.fill = FILLS[i];
        input.seed = i;
        choose_groups(subject, summary, doubt, model, &input, i);
        Run run = run_whole_or_alone(&replay, &input);
        if (records ? record_faults(subject, &input, &run) : run_collides(&run, contested))
            return SIGHTING_FAULT;
        if (aim == AIM_FINDINGS)
            note_harmless(subject, doubt, input.fill, &run);
        if (run.end == RUN_GAVE_UP)
            return SIGHTING_CUT_SHORT;
        if (records && (i || run.work >= COSTLY_RUN) && run.coincidences.count)
            vary_open_params(summary, doubt, i == 2, &input);
    }
    if (is_real || aim != AIM_FINDINGS || !input.patches.count)
        return SIGHTING_NONE;
    /* The model's contents may suit only values that it made up. Its scalars are still worth a run. */
    input.patches.count = 0;
    input.fill = FILL_COUNTING;
    choose_groups(subject, summary, doubt, model, &input, 0);
    Run run = run_whole_or_alone(&replay, &input);
    return record_faults(subject, &input, &run) ? SIGHTING_FAULT : SIGHTING_NONE;
}
