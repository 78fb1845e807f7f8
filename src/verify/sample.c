/* Runs on small, ordinary inputs, where no model leads the way. */
#include "verify/case.h"

#include <string.h>

/* After the listed samples, each scalar and the contents are drawn from a seed. */
enum {
    MOST_SAMPLED_GROUPS = 8,
    SAMPLE_COUNT = 10,
    MOST_DRAWN = 50,
    MOST_CUT_SHORT = 4,   /* in a row */
    SAMPLE_WORK = 40'000, /* of the deciders, for each sample on average */
    CLEAN_SAMPLE_WORK = 1'000'000,
    SEARCH_RUN_ALLOWANCE = 4'000'000,
    SEARCH_BUDGET = 40'000'000
};

bool is_unconstrained(const Case *subject, const Summary *summary, uint32_t input)
{
    Term term = inputs_get(&summary->inputs, input);
    if (summary->problem->left_open)
        return summary->problem->left_open[input] && !term_is_const(term) && !(term->traits & TRAIT_ADDRESS);
    if (!term_is_free_input(term) || term != inputs_get(&subject->declared, input))
        return false;
    VEC_EACH (constraint, summary->constraints)
        if (term_speaks_of(*constraint, term))
            return false;
    return true;
}

bool has_free_integer(const Summary *summary)
{
    for (uint32_t i = 0; i < summary->kernel->params.count; i++)
        if (term_is_free_input(summary->inputs.params[i]) && !(summary->inputs.params[i]->traits & TRAIT_DATA))
            return true;
    return false;
}

static void choose_groups(Case *subject, const Summary *summary, Input *input)
{
    const uint64_t *counts = input->launch.num_groups;
    bool needs_all = counts[0] <= MOST_SAMPLED_GROUPS && counts[0] * counts[1] * counts[2] <= MOST_SAMPLED_GROUPS;
    VEC_EACH (meeting, summary->meetings)
        needs_all |= meeting->scope == SCOPE_DEVICE;
    if (needs_all)
        return;
    VEC_PUSH(subject->arena, input->groups, (Thread){});
    for (int d = 0; d < 3; d++) {
        Thread next = {};
        next.group[d] = 1;
        if (counts[d] > 1)
            VEC_PUSH(subject->arena, input->groups, next);
    }
    Thread last = {.group = {counts[0] - 1, counts[1] - 1, counts[2] - 1}};
    if (last.group[0] + last.group[1] + last.group[2] > 1)
        VEC_PUSH(subject->arena, input->groups, last);
}

typedef struct {
    uint16_t threads;  /* in a group of one row */
    uint16_t sides[3]; /* of any other */
    uint16_t groups, scalar;
    Fill fill;
} Sample;

static const Sample SAMPLES[] = {
    {256, {16, 16, 1}, 2, 512, FILL_COUNTING},
    {64, {8, 8, 1}, 2, 33, FILL_SMALL},
    {128, {32, 32, 1}, 2, 256, FILL_ZERO},
    {32, {4, 4, 1}, 3, 5, FILL_SMALL},
    {64, {8, 8, 1}, 2, 64, FILL_RANDOM},
    {1024, {32, 32, 1}, 1, 1024, FILL_SMALL},
    {512, {16, 16, 1}, 2, 4096, FILL_COUNTING},
    {128, {16, 16, 1}, 4, 1000, FILL_SMALL},
    {32, {8, 8, 1}, 1, 32, FILL_COUNTING},
    {256, {16, 16, 1}, 2, 16, FILL_ZERO},
    /* Those from SAMPLE_COUNT on seldom show a fault, but a kernel may be meant for them. */
    {32, {32, 8, 1}, 2, 64, FILL_COUNTING},
    {16, {8, 4, 2}, 2, 256, FILL_COUNTING},
    {16, {16, 4, 1}, 1, 256, FILL_COUNTING},
};

/* One of an endless, fixed series of small, ordinary inputs that meet the assumptions and `wanted`. False if there is
 * none. A seed below SAMPLE_COUNT leaves the scalars to the sample. */
static bool sample_where(Case *subject, const Summary *summary, Term wanted, const Sample *sample, uint32_t seed,
                         Input *input)
{
    static const uint16_t DRAWN[] = {0, 1, 1, 2, 3, 4, 8, 16, 32, 64, 100, 256, 512, 1024, 4096, 2};
    Terms *terms = subject->subject.terms;
    uint32_t count = inputs_count(subject->subject.kernel);
    Term *wishes = ARENA_ARRAY(terms->arena, Term, count);
    bool is_flat = summary->inputs.local_size[1] == terms->one;
    for (uint32_t i = 0; i < count; i++) {
        Term term = inputs_get(&summary->inputs, i);
        Wide wish = seed < SAMPLE_COUNT ? sample->scalar
                                        : DRAWN[(seed * 131 + i) * (seed + i * 17) * UINT32_C(2654435761) >> 28];
        if (i < INPUT_NUM_GROUPS)
            wish = is_flat && !i ? sample->threads : sample->sides[i];
        else if (i < INPUT_FIRST_PARAM)
            wish = sample->groups;
        if (term_is_free_input(term) && !(term->traits & TRAIT_DATA))
            wishes[i] = term_const(terms, wide_max(term->range.lo, wide_min(wish, term->range.hi)));
    }
    Model model;
    if (find_model(subject, summary, wanted, wishes, &model) != ANSWER_POSSIBLE)
        return false;
    *input = input_from_model(subject, summary, &model);
    if (seed % 4 != 3)
        set_reciprocals(summary, input->params);
    input->fill = seed < SAMPLE_COUNT / 2 ? sample->fill : seed % 4 ? FILL_MIXED : seed % 16 ? FILL_RANDOM : FILL_SMALL;
    input->seed = seed;
    choose_groups(subject, summary, input);
    return true;
}

static bool sample_input(Case *subject, const Summary *summary, uint32_t number, Input *input)
{
    return sample_where(subject, summary, summary->terms->truth, &SAMPLES[number % SAMPLE_COUNT], number, input);
}

/* Runs the first `listed` samples, and then `drawn` of those that come from a seed. */
static bool search(Case *subject, const Summary *summary, uint32_t listed, uint32_t drawn, uint64_t budget)
{
    unsigned rules = suspected_rules(subject);
    const Deciders *deciders = subject->subject.deciders;
    int64_t most_work = deciders->work + (int64_t)(listed + drawn) * SAMPLE_WORK;
    Input input;
    subject->run_budget = budget;
    uint32_t cut_short = 0;
    for (uint32_t i = 0;
         i < listed + drawn && subject->run_budget && deciders->work < most_work && cut_short < MOST_CUT_SHORT; i++) {
        if (!sample_input(subject, summary, i < listed ? i : SAMPLE_COUNT + i - listed, &input))
            return false;
        Run run = run_input(subject, &input, rules, budget / SAMPLE_COUNT);
        if (record_faults(subject, &input, &run))
            return true;
        cut_short = run.is_over_budget && !is_steered_by_data(subject) ? cut_short + 1 : 0;
    }
    return false;
}

bool glance_for_faults(Case *subject, const Summary *summary)
{
    uint64_t budget = subject->run_budget;
    bool found = search(subject, summary, SAMPLE_COUNT / 2, SAMPLE_COUNT, SEARCH_BUDGET / 10);
    subject->run_budget = budget;
    return found;
}

bool search_for_faults(Case *subject, const Summary *summary)
{
    return search(subject, summary, SAMPLE_COUNT, MOST_DRAWN, SEARCH_BUDGET);
}

static bool has_unconstrained_input(const Case *subject, const Summary *summary)
{
    for (uint32_t i = 0; i < inputs_count(subject->subject.kernel); i++)
        if (is_unconstrained(subject, summary, i) && !(inputs_get(&summary->inputs, i)->traits & TRAIT_DATA))
            return true;
    return false;
}

static bool is_clean(const Run *run, Rule rule)
{
    VEC_EACH (seen, run->faults)
        if (seen->rule == rule)
            return false;
    return run->end == RUN_FINISHED && !run->unchecked && !run->coincidences.count;
}

/* A bit for each party to the fault whose instruction the run never came to. */
static unsigned parties_missed(const Run *run, const Fault *fault)
{
    unsigned missed = 0;
    for (uint32_t i = 0; i < fault->party_count; i++)
        missed |= (unsigned)(fault->parties[i].inst && (!run->reached || !run->reached[fault->parties[i].inst])) << i;
    return missed;
}

/* Whether no contents of any kind make the input fail, or two threads meet where they did in `fault`, and some get to
 * the parties that were `missed`. */
static bool passes_on_other_fills(Case *subject, Input input, const Fault *fault, unsigned missed)
{
    enum { MOST_FILLS = 8 };
    unsigned rules = suspected_rules(subject);
    subject->run_budget = SEARCH_BUDGET;
    for (input.seed = 0; input.seed < MOST_FILLS; input.seed++) {
        input.fill = input.seed < FILL_MIXED ? (Fill)input.seed : FILL_MIXED;
        Run run = run_to_first_fault(subject, &input, rules, SEARCH_BUDGET / 2);
        if (run_collides(&run, fault->has_object ? &fault->object : nullptr))
            return false;
        missed &= parties_missed(&run, fault);
    }
    return !missed;
}

/* The sample with the fault's own contents, since those are not the caller's to choose. False if it has too few groups
 * to show the fault, in a kernel that is meant for several. */
static bool fit_to_finding(const Summary *summary, const Finding *finding, Input *input)
{
    bool needs_groups = fault_spans_groups(&finding->fault);
    input->fill = finding->input.fill;
    input->seed = finding->input.seed;
    input->patches = finding->input.patches;
    if (!needs_groups && !summary->fences.count && input->groups.count)
        input->groups.count = 1;
    return !needs_groups || !kernel_reads_any(summary->kernel, SPECIAL_GROUP_ID) ||
           launch_product(input->launch.num_groups) > 1;
}

/* Whether the input runs clean. `missed` then says which parties to the fault it did not get to. */
static bool avoids_fault(Case *subject, const Summary *summary, const Finding *finding, Input *input,
                         uint64_t allowance, unsigned *missed)
{
    if (!fit_to_finding(summary, finding, input))
        return false;
    Run run = run_to_first_fault(subject, input, RULE_BIT(finding->fault.rule), allowance);
    *missed = parties_missed(&run, &finding->fault);
    return is_clean(&run, finding->fault.rule);
}

static bool some_sample_avoids(Case *subject, const Summary *summary, const Finding *finding)
{
    Input input;
    unsigned missed;
    for (uint32_t number = 0; number < SAMPLE_COUNT && sample_input(subject, summary, number, &input); number++)
        if (avoids_fault(subject, summary, finding, &input, SEARCH_RUN_ALLOWANCE, &missed) && !missed)
            return true;
    return false;
}

/* One party to a race may have been reached only through what the other wrote, so other contents may stand in. */
static bool avoids_on_any_contents(Case *subject, const Obligations *obligations, const Finding *finding, Input sample)
{
    Input input = sample;
    unsigned missed, all = (1U << finding->fault.party_count) - 1;
    /* A run that is cut short shows nothing, so these get room of their own. */
    subject->run_budget = SEARCH_BUDGET;
    return !is_known_to_fail(subject, obligations, finding->fault.rule, &sample) &&
           avoids_fault(subject, obligations->summary, finding, &input, SEARCH_BUDGET / 4, &missed) && missed != all &&
           !fails_on_other_contents(subject, obligations, &input) &&
           passes_on_other_fills(subject, sample, &finding->fault, missed);
}

bool some_input_runs_clean(Case *subject, const Summary *original, const Obligations *obligations)
{
    bool *is_stated = ARENA_ARRAY(original->terms->arena, bool, inputs_count(original->kernel));
    for (uint32_t i = 0; i < inputs_count(original->kernel); i++)
        is_stated[i] = !is_unconstrained(subject, original, i);
    uint32_t number = 0; /* what did for one finding is tried first on the next */
    VEC_EACH (finding, subject->outcome->findings) {
        Term same = inputs_are(obligations->summary, &finding->input, is_stated);
        for (uint32_t tries = 0;; number = (number + 1) % COUNT_OF(SAMPLES)) {
            Input sample;
            deciders_allow(subject->subject.deciders, CLEAN_SAMPLE_WORK);
            if (tries++ == COUNT_OF(SAMPLES) ||
                !sample_where(subject, obligations->summary, same, &SAMPLES[number], number % SAMPLE_COUNT, &sample))
                return false;
            if (avoids_on_any_contents(subject, obligations, finding, sample))
                break;
        }
    }
    return true;
}

void search_for_uninitialised_reads(Case *subject, const Summary *summary)
{
    enum { SEARCHED_SAMPLES = 4, SEARCH_ALLOWANCE = 1'500'000 };
    bool reads_shared = false;
    VEC_EACH (access, summary->accesses)
        reads_shared |=
            access->touch != TOUCH_WRITE && summary->kernel->objects.items[access->object].space == SPACE_SHARED;
    if (!reads_shared || !(summary->problem->semantics.rules & RULE_BIT(RULE_UNINIT)))
        return;
    Input input, previous = {};
    for (uint32_t number = 0; number < SEARCHED_SAMPLES && sample_input(subject, summary, number, &input); number++) {
        bool is_repeat = number && memcmp(&input.launch, &previous.launch, sizeof(Launch)) == 0 &&
                         memcmp(input.params, previous.params, summary->kernel->params.count * sizeof(uint64_t)) == 0;
        previous = input;
        Run run = is_repeat ? (Run){} : run_input(subject, &input, RULE_BIT(RULE_UNINIT), SEARCH_ALLOWANCE);
        if (!run.faults.count)
            continue;
        Finding finding = {run.faults.items[0], true, input};
        if (has_unconstrained_input(subject, summary) && some_sample_avoids(subject, summary, &finding))
            VEC_PUSH(
                subject->arena, subject->outcome->notes,
                arena_printf(
                    subject->arena,
                    "line %u reads `%s` before it is written, for some of the sizes and arguments that were left free",
                    summary->kernel->locs.items[summary->kernel->insts.items[finding.fault.parties[0].inst].loc].line,
                    summary->kernel->objects.items[finding.fault.object].name));
        else
            record_faults(subject, &input, &run);
        return;
    }
}
