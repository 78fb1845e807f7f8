/* Runs the inputs that doubts point to, and keeps the faults that they show. */
#include "verify/case.h"

enum {
    WHOLE_ALLOWANCE = 500 * 1000,
    HASTY_ALLOWANCE = 2 * 1000 * 1000,
    ALONE_ALLOWANCE = 4 * 1000 * 1000,
    RUN_ALLOWANCE = 10 * 1000 * 1000,
    EXACT_RUN_ALLOWANCE = 100 * 1000 * 1000,
    COSTLY_RUN = 200 * 1000,
    MOST_HARMLESS_WORK = 4 * 1000 * 1000,
    LARGEST_REAL_GROUP = 4096,
    MOST_UNCONFIRMED = 3,
    MOST_WIDE_GRIDS = 4,
    MOST_WAITED_FOR = 256,
    MOST_ORDINARY = 1 << 14
};

static bool same_place(const Kernel *kernel, ValueId a, ValueId b)
{
    return kernel_same_place(kernel, kernel->insts.items[a].loc, kernel->insts.items[b].loc);
}

static bool same_cause(const Kernel *kernel, const Fault *a, const Fault *b)
{
    if (a->rule != b->rule || a->has_object != b->has_object || (a->has_object && a->object != b->object))
        return false;
    if (a->rule != RULE_RACE)
        return same_place(kernel, a->parties[0].inst, b->parties[0].inst);
    for (int flip = 0; flip < 2; flip++)
        if (same_place(kernel, a->parties[0].inst, b->parties[flip].inst) &&
            same_place(kernel, a->parties[1].inst, b->parties[!flip].inst))
            return true;
    return false;
}

static bool is_recorded(const Case *subject, const Fault *fault)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (same_cause(subject->subject.kernel, &finding->fault, fault))
            return true;
    return false;
}

bool record_faults(Case *subject, const Input *input, const Run *run)
{
    VEC_EACH (fault, run->faults)
        if (!is_recorded(subject, fault))
            VEC_PUSH(subject->arena, subject->outcome->findings, (Finding){*fault, true, *input});
    return run->faults.count;
}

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

/* A model of values that are all followed is a real run, however long. */
static bool is_exact(Terms *terms, const Doubt *doubt)
{
    return !(term_all(terms, doubt->formulas.items, doubt->formulas.count)->traits & TRAIT_UNKNOWN);
}

typedef struct {
    Case *subject;
    const Summary *summary;
    const Doubt *doubt;
    Model *model;
    bool records;
    uint64_t allowance;
} Replay;

static Run run_within(const Replay *replay, const Input *input, uint64_t allowance)
{
    unsigned rules = replay->summary->problem->semantics.rules & ~RULE_BIT(RULE_UNINIT);
    return (replay->records ? run_input : run_to_first_fault)(replay->subject, input, rules, allowance);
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

/* Threads that have computed equal values at length, from contents of more than one kind, will go on doing so. */
static bool has_proved_harmless(Case *subject, const Doubt *doubt)
{
    return table_get(&subject->harmless, meeting_key(doubt)).number >= MOST_HARMLESS_WORK &&
           !is_steered_by_data(subject);
}

static void note_harmless(Case *subject, const Doubt *doubt, const Run *run)
{
    uint64_t key = meeting_key(doubt), work = (uint64_t)wide_min(run->work, MOST_HARMLESS_WORK / 2);
    bool have_met = false;
    VEC_EACH (pair, run->coincidences)
        have_met |= (pair->parties[0].inst == doubt->insts[0] && pair->parties[1].inst == doubt->insts[1]) ||
                    (pair->parties[0].inst == doubt->insts[1] && pair->parties[1].inst == doubt->insts[0]);
    if (have_met && run->work >= MOST_HARMLESS_WORK / 4)
        table_put(subject->subject.terms->arena, &subject->harmless, key,
                  (Word){.number = table_get(&subject->harmless, key).number + work});
}

/* Memory that the model does not fix decides whether values differ, and which way tests of floats go. */
static bool replay(Case *subject, const Summary *summary, const Doubt *doubt, Model *model, bool record)
{
    static const Fill FILLS[] = {FILL_COUNTING, FILL_SMALL, FILL_ZERO, FILL_RANDOM};
    Input input = input_from_model(subject, summary, model);
    if (launch_product(input.launch.num_groups) > MOST_WAITED_FOR)
        advance_counters(subject, summary, model, &input);
    bool is_real = is_exact(summary->terms, doubt);
    /* Without params there is little else to spend the budget on. */
    bool may_be_long = subject->pace == PACE_PATIENT && (is_real || !subject->subject.kernel->params.count);
    uint64_t allowance = may_be_long ? EXACT_RUN_ALLOWANCE : RUN_ALLOWANCE;
    Replay replay = {subject, summary, doubt, model, record, subject->pace == PACE_HASTY ? HASTY_ALLOWANCE : allowance};
    const ObjectId *contested = doubt->accesses[1] ? &doubt->accesses[1]->object : NULL;
    for (size_t i = 0; i < COUNT_OF(FILLS); i++) {
        if (record && has_proved_harmless(subject, doubt))
            return false;
        input.fill = FILLS[i];
        input.seed = i;
        choose_groups(subject, summary, doubt, model, &input, i);
        Run run = run_whole_or_alone(&replay, &input);
        if (record ? record_faults(subject, &input, &run) : run_collides(&run, contested))
            return true;
        note_harmless(subject, doubt, &run);
        subject->runs_cut_short += run.end == RUN_GAVE_UP;
        if (run.end == RUN_GAVE_UP)
            return false;
        if (record && (i || run.work >= COSTLY_RUN) && run.coincidences.count)
            vary_open_params(summary, doubt, i == 2, &input);
    }
    if (is_real || !record || !input.patches.count)
        return false;
    /* The model's contents may suit only values that it made up. Its scalars are still worth a run. */
    input.patches.count = 0;
    input.fill = FILL_COUNTING;
    choose_groups(subject, summary, doubt, model, &input, 0);
    Run run = run_whole_or_alone(&replay, &input);
    return record_faults(subject, &input, &run);
}

/* Inputs that a reader would find ordinary: small positive scalars, and perhaps a whole warp and several groups. */
static Term ordinary_inputs(const Case *subject, const Summary *summary, bool launch_too)
{
    Terms *terms = subject->subject.terms;
    Term ordinary = terms->truth;
    for (uint32_t i = 0; i < inputs_count(subject->subject.kernel); i++) {
        Term input = inputs_get(&summary->inputs, i), wish = terms->truth;
        if (!term_is_free_input(input) || (input->traits & TRAIT_DATA))
            continue;
        if (i >= INPUT_FIRST_PARAM)
            wish = term_in(terms, input, (Range){1, MOST_ORDINARY});
        else if (i == INPUT_LOCAL_SIZE && launch_too)
            wish = term_and(terms, term_is_zero(terms, term_mod_by(terms, input, 32)),
                            term_in(terms, input, (Range){1, 1024}));
        if (wish != terms->falsity)
            ordinary = term_and(terms, ordinary, wish);
    }
    return ordinary;
}

/* Integers from memory that an address depends on, as an application would have them. */
static Term ordinary_contents(const Summary *summary, const Doubt *doubt)
{
    Terms *terms = summary->terms;
    Applications mentioned = {0};
    Term ordinary = terms->truth;
    term_find_applications(terms->arena, &mentioned,
                           doubt->rule == RULE_RACE ? doubt->formulas.items[0] : terms->truth);
    VEC_EACH (load, mentioned.found)
        if ((*load)->symbol->role == ROLE_CONTENT || (*load)->symbol->role == ROLE_LATER_CONTENT)
            ordinary = term_and(terms, ordinary, term_in(terms, *load, (Range){0, MOST_ORDINARY}));
    return ordinary;
}

/* A run shows nothing past a division by 0, and a model likes that value. */
static Term nonzero_params(const Summary *summary)
{
    Term all = summary->terms->truth;
    for (uint32_t i = 0; i < summary->kernel->params.count; i++) {
        Term param = summary->inputs.params[i];
        if (term_is_free_input(param) && !(param->traits & TRAIT_DATA) && param->range.hi > 1)
            all = term_and(summary->terms, all, term_ne(summary->terms, param, summary->terms->zero));
    }
    return all;
}

/* The work of a grid-stride loop may be too much for a few groups, and little for each of many. */
static bool confirm_on_wide_grid(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Terms *terms = summary->terms;
    Term groups = summary->inputs.num_groups[0];
    if (term_is_const(groups) || !kernel_reads(summary->kernel, SPECIAL_NUM_GROUPS, 0) ||
        subject->wide_grids++ >= MOST_WIDE_GRIDS)
        return false;
    for (Wide least = MOST_ORDINARY; least <= WIDE_BIT(28); least *= MOST_ORDINARY) {
        Term wish = term_and(terms, nonzero_params(summary), term_le(terms, term_const(terms, least), groups));
        Model model;
        subject->run_budget += RUN_BUDGET / 4;
        if (solve_with(subject, doubt->formulas, wish, EFFORT_ALGEBRA, &model) == ANSWER_POSSIBLE &&
            replay(subject, summary, doubt, &model, true))
            return true;
    }
    return false;
}

/* False if there is none, or if every model is as ordinary. */
static bool find_ordinary_model(Case *subject, const Summary *summary, const Doubt *doubt, Term ordinary, Effort effort,
                                Model *model)
{
    return ordinary != summary->terms->truth &&
           solve_with(subject, doubt->formulas, ordinary, effort, model) == ANSWER_POSSIBLE;
}

static Term most_ordinary(const Case *subject, const Summary *summary, const Doubt *doubt)
{
    return term_and(summary->terms, ordinary_inputs(subject, summary, true), ordinary_contents(summary, doubt));
}

static bool confirm_doubt(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Terms *terms = subject->subject.terms;
    Fault suspected = {.rule = doubt->rule,
                       .parties = {{.inst = doubt->insts[0]}, {.inst = doubt->insts[1]}},
                       .has_object = doubt->accesses[0],
                       .object = doubt->accesses[0] ? doubt->accesses[0]->object : 0};
    if (!doubt->gap && is_recorded(subject, &suspected))
        return true;
    const Term wishes[] = {most_ordinary(subject, summary, doubt), ordinary_inputs(subject, summary, false)};
    Model model;
    for (int i = 0; i < 2 - (wishes[0] == wishes[1]); i++) {
        uint32_t cut_short = subject->runs_cut_short;
        if (find_ordinary_model(subject, summary, doubt, wishes[i], i ? EFFORT_SHORT : EFFORT_GLANCE, &model) &&
            replay(subject, summary, doubt, &model, true))
            return true;
        /* With no argument to choose, another model would take as long. */
        if (subject->runs_cut_short > cut_short && subject->pace != PACE_PATIENT &&
            nonzero_params(summary) == terms->truth)
            return false;
    }
    if (replay(subject, summary, doubt, doubt->model, true))
        return true;
    Term nonzero = nonzero_params(summary);
    if (!model_value(doubt->model, nonzero) &&
        solve_with(subject, doubt->formulas, nonzero, EFFORT_SHORT, &model) == ANSWER_POSSIBLE &&
        replay(subject, summary, doubt, &model, true))
        return true;
    return subject->run_failure && subject->pace == PACE_PATIENT && confirm_on_wide_grid(subject, summary, doubt);
}

bool is_known_to_fail(Case *subject, const Obligations *obligations, Rule rule, const Input *input)
{
    const Doubt *doubt = obligations->doubts.items;
    Model model;
    return doubt->model && !doubt->gap && doubt->rule == rule && is_exact(obligations->terms, doubt) &&
           solve_with(subject, doubt->formulas, inputs_are(obligations->summary, input, NULL), EFFORT_GLANCE, &model) ==
               ANSWER_POSSIBLE;
}

bool fails_on_other_contents(Case *subject, const Obligations *obligations, const Input *input)
{
    const Summary *summary = obligations->summary;
    Term fixed = inputs_are(summary, input, NULL);
    uint32_t tries = 0;
    VEC_EACH (doubt, obligations->doubts) {
        Model model;
        Answer answer = doubt->model && tries < 3 ? solve_with(subject, doubt->formulas, fixed, EFFORT_SHORT, &model)
                                                  : ANSWER_IMPOSSIBLE;
        tries += answer != ANSWER_IMPOSSIBLE;
        if (answer == ANSWER_POSSIBLE && replay(subject, summary, doubt, &model, false))
            return true;
    }
    return false;
}

bool has_finding_like(const Case *subject, const Doubt *doubt)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (finding->fault.rule == doubt->rule &&
            (!doubt->accesses[0] || finding->fault.object == doubt->accesses[0]->object))
            return true;
    return false;
}

static bool needs_odd_group(const Summary *summary, const Doubt *doubt)
{
    return model_value(doubt->model, inputs_threads(summary->terms, &summary->inputs)) > LARGEST_REAL_GROUP;
}

bool confirm_doubts(Case *subject, const Obligations *obligations)
{
    const Problem *problem = obligations->summary->problem;
    if (problem->only_prove && problem->semantics.rules != RULE_BIT(RULE_ASSERTION))
        return false;
    uint32_t failures = 0;
    /* A group that no device has is slow to run and odd to read of, and another doubt may show the same fault. */
    for (int is_odd = 0; is_odd < 2; is_odd++)
        VEC_EACH (doubt, obligations->doubts)
            if (doubt->model && failures < MOST_UNCONFIRMED && needs_odd_group(obligations->summary, doubt) == is_odd &&
                !(is_odd && has_finding_like(subject, doubt)))
                failures += !confirm_doubt(subject, obligations->summary, doubt);
    return subject->outcome->findings.count;
}

bool shows_at_once(Case *subject, const Obligations *obligations)
{
    const Doubt *doubt = obligations->doubts.items;
    const Summary *summary = obligations->summary;
    Model model;
    Term ordinary = most_ordinary(subject, summary, doubt);
    if (ordinary == summary->terms->truth)
        model = *doubt->model;
    else if (!find_ordinary_model(subject, summary, doubt, ordinary, EFFORT_GLANCE, &model))
        return false;
    Input input = input_from_model(subject, summary, &model);
    input.fill = FILL_COUNTING;
    choose_groups(subject, summary, doubt, &model, &input, 0);
    Run run = run_whole_or_alone(&(Replay){subject, summary, doubt, &model, true, HASTY_ALLOWANCE}, &input);
    return record_faults(subject, &input, &run);
}

bool first_doubt_shows(Case *subject, const Obligations *obligations)
{
    __typeof__(subject->outcome->findings) found = subject->outcome->findings;
    subject->outcome->findings = (__typeof__(found)){0};
    subject->run_budget += RUN_BUDGET / 10;
    bool shows =
        obligations->doubts.items[0].model && confirm_doubt(subject, obligations->summary, obligations->doubts.items);
    subject->outcome->findings = found;
    return shows;
}
