/* Runs the input that a doubt's model stands for. */
#include "verify/replay.h"

enum {
    WHOLE_ALLOWANCE = 500'000,
    HASTY_ALLOWANCE = 2'000'000,
    ALONE_ALLOWANCE = 4'000'000,
    RUN_ALLOWANCE = 10'000'000,
    EXACT_RUN_ALLOWANCE = 100'000'000,
    COSTLY_RUN = 1'000'000,
    MOST_WAITED_FOR = 256
};

typedef struct {
    Case *subject;
    const Summary *summary;
    const Doubt *doubt;
    Model *model;
    Aim aim;
    bool hands_off;
    Encounters awaited;
    uint64_t allowance;
} Replay;

/* Whether a group may wait for others, or count them, before it gets to the fault. */
static bool hands_off(Case *subject, const Summary *summary)
{
    VEC_EACH (access, summary->accesses)
        if (access->touch == TOUCH_ATOMIC && summary->kernel->objects.items[access->object].space == SPACE_GLOBAL &&
            is_steered_by(subject, access->event.inst))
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

static void choose_groups(const Replay *replay, Input *input, size_t attempt)
{
    const Summary *summary = replay->summary;
    Arena *arena = replay->subject->arena;
    bool reversed = attempt % 2;
    Thread own = thread_in(replay->model, summary, nullptr),
           other = thread_in(replay->model, summary, replay->doubt->other);
    VEC_EACH (meeting, summary->meetings)
        if (meeting->scope == SCOPE_DEVICE)
            return;
    uint64_t total = attempt && replay->hands_off ? launch_product(input->launch.num_groups) : 0;
    input->groups = (typeof(input->groups)){};
    for (uint64_t i = 0; total <= MOST_WAITED_FOR && i < total; i++) {
        Thread third = launch_group(&input->launch, i);
        if (!thread_is_in_group(&own, third.group) && !thread_is_in_group(&other, third.group))
            VEC_PUSH(arena, input->groups, third);
    }
    VEC_PUSH(arena, input->groups, reversed ? other : own);
    if (!thread_is_in_group(&own, other.group))
        VEC_PUSH(arena, input->groups, reversed ? own : other);
    input->take_turns = input->groups.count > 1 && !replay->hands_off;
}

/* Models that do not say what values are written have done their part once their threads have met. None unless all the
 * doubts are such races. */
static Encounters awaited_meetings(const Obligations *obligations)
{
    Encounters awaited = {};
    VEC_EACH (doubt, obligations->doubts) {
        if (doubt->rule != RULE_RACE || (obligations->summary->has_data && doubt_is_exact(obligations->terms, doubt)))
            return (Encounters){};
        VEC_PUSH(obligations->terms->arena, awaited, doubt_encounter(doubt));
    }
    return awaited;
}

static Run run_within(const Replay *replay, const Input *input, uint64_t allowance)
{
    return run_with(replay->subject, input, suspected_rules(replay->subject),
                    (RunOptions){.budget = allowance,
                                 .patience = replay->aim == AIM_COLLISION ? 1 : RUN_PATIENCE,
                                 .awaited = replay->awaited});
}

static Run run_for_addresses(const Replay *replay, const Input *input)
{
    return run_with(replay->subject, input, suspected_rules(replay->subject) & ~RULE_BIT(RULE_RACE),
                    (RunOptions){.budget = replay->allowance, .patience = 1, .only_addresses = true});
}

static Run run_alone(const Replay *replay, Input *input)
{
    if (!input->alone.count) {
        VEC_PUSH(replay->subject->arena, input->alone, thread_in(replay->model, replay->summary, nullptr));
        if (replay->doubt->other)
            VEC_PUSH(replay->subject->arena, input->alone,
                     thread_in(replay->model, replay->summary, replay->doubt->other));
    }
    return run_within(replay, input, (uint64_t)wide_max(replay->allowance / 4, ALONE_ALLOWANCE));
}

/* Whole groups show the most. Where they take long, the doubt's own threads may get there without the others, or the
 * addresses without the values. */
static Run run_by_shortest_way(const Replay *replay, Input *input)
{
    const Summary *summary = replay->summary;
    bool can_be_alone = !summary->meetings.count && !summary->problem->semantics.lockstep,
         needs_values = replay->doubt->rule == RULE_RACE || summary->problem->contents.count;
    if (replay->hands_off || (!can_be_alone && needs_values))
        return run_within(replay, input, replay->allowance);
    if (!input->alone.count) {
        Run whole = run_within(replay, input, WHOLE_ALLOWANCE);
        if (whole.end != RUN_GAVE_UP || whole.faults.count || whole.has_met_as_awaited)
            return whole;
    }
    if (can_be_alone) {
        Run alone = run_alone(replay, input);
        if (alone.faults.count || alone.coincidences.count)
            return alone;
        input->alone = (typeof(input->alone)){};
    }
    if (!needs_values) {
        Run lean = run_for_addresses(replay, input);
        if (lean.faults.count || lean.is_over_budget)
            return lean;
    }
    return run_within(replay, input, replay->allowance);
}

static uint64_t allowance_for(const Case *subject, bool is_real)
{
    if (subject->pace == PACE_HASTY || (subject->pace == PACE_BRISK && subject->outcome->findings.count))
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
Sighting replay_model(Case *subject, const Obligations *obligations, const Doubt *doubt, Model *model, Aim aim)
{
    static const Fill FILLS[] = {FILL_COUNTING, FILL_SMALL, FILL_ZERO, FILL_RANDOM};
    const Summary *summary = obligations->summary;
    Input input = input_from_model(subject, summary, model);
    start_counters(subject, summary, model, launch_product(input.launch.num_groups) > MOST_WAITED_FOR, &input);
    bool is_real = doubt_is_exact(summary->terms, doubt), records = aim != AIM_COLLISION;
    Replay replay = {subject,
                     summary,
                     doubt,
                     model,
                     aim,
                     hands_off(subject, summary),
                     awaited_meetings(obligations),
                     allowance_for(subject, is_real)};
    const ObjectId *contested = doubt->accesses[1] ? &doubt->accesses[1]->object : nullptr;
    for (size_t i = 0; i < (aim == AIM_ONE_RUN ? 1 : COUNT_OF(FILLS)); i++) {
        if (records && has_seemed_harmless(subject, doubt))
            return SIGHTING_NONE;
        input.fill = FILLS[i];
        input.seed = i;
        choose_groups(&replay, &input, i);
        Run run = run_by_shortest_way(&replay, &input);
        if (records ? record_faults(subject, &input, &run) : run_collides(&run, contested))
            return SIGHTING_FAULT;
        if (aim == AIM_FINDINGS)
            note_harmless(subject, doubt, input.fill, &run);
        if (run.end == RUN_GAVE_UP && !run.has_met_as_awaited) {
            subject->run_failure = run.reason;
            return SIGHTING_CUT_SHORT;
        }
        /* Params of 1 may leave values equal, or keep what a shuffle read from a missing lane from being stored. */
        if (records && (i || run.work >= COSTLY_RUN) && (run.coincidences.count || doubt->rule == RULE_DIVERGENCE))
            vary_open_params(summary, doubt, i == 2, &input);
    }
    if (is_real || aim != AIM_FINDINGS || !input.patches.count)
        return SIGHTING_NONE;
    /* The model's contents may suit only values that it made up. Its scalars are still worth a run. */
    input.patches.count = 0;
    input.fill = FILL_COUNTING;
    choose_groups(&replay, &input, 0);
    Run run = run_by_shortest_way(&replay, &input);
    return record_faults(subject, &input, &run) ? SIGHTING_FAULT : SIGHTING_NONE;
}
