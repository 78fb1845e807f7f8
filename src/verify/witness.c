/* Chooses the models of doubts that are worth a run, the most ordinary first. */
#include "verify/replay.h"

#include <stdlib.h>

enum { MOST_UNCONFIRMED = 3, MOST_WIDE_GRIDS = 4, MOST_ORDINARY = 1 << 14, LARGEST_REAL_GROUP = 4096 };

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
    Applications mentioned = {};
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

static Term most_ordinary(const Case *subject, const Summary *summary, const Doubt *doubt)
{
    return term_and(summary->terms, ordinary_inputs(subject, summary, true), ordinary_contents(summary, doubt));
}

/* Replays a model of the doubt that meets the wish, if one is found. */
static Sighting replay_where(Case *subject, const Obligations *obligations, const Doubt *doubt, Term wish,
                             Effort effort, Aim aim)
{
    if (wish == obligations->terms->truth)
        return replay_model(subject, obligations, doubt, doubt->model, aim);
    Model model;
    return solve_with(subject, doubt->formulas, wish, effort, &model) == ANSWER_POSSIBLE
               ? replay_model(subject, obligations, doubt, &model, aim)
               : SIGHTING_NONE;
}

/* The work of a grid-stride loop may be too much for a few groups, and little for each of many. */
static bool confirm_on_wide_grid(Case *subject, const Obligations *obligations, const Doubt *doubt)
{
    const Summary *summary = obligations->summary;
    Terms *terms = summary->terms;
    Term groups = summary->inputs.num_groups[0];
    if (term_is_const(groups) || !kernel_reads(summary->kernel, SPECIAL_NUM_GROUPS, 0) ||
        subject->wide_grids++ >= MOST_WIDE_GRIDS)
        return false;
    for (Wide least = MOST_ORDINARY; least <= WIDE_BIT(28); least *= MOST_ORDINARY) {
        Term wish = term_and(terms, nonzero_params(summary), term_le(terms, term_const(terms, least), groups));
        subject->run_budget += RUN_BUDGET / 4;
        if (replay_where(subject, obligations, doubt, wish, EFFORT_ALGEBRA, AIM_FINDINGS) == SIGHTING_FAULT)
            return true;
    }
    return false;
}

static bool confirm_doubt(Case *subject, const Obligations *obligations, const Doubt *doubt)
{
    if (has_finding_for(subject, doubt))
        return true;
    const Summary *summary = obligations->summary;
    Term truth = summary->terms->truth, nonzero = nonzero_params(summary);
    const Term wishes[] = {most_ordinary(subject, summary, doubt), ordinary_inputs(subject, summary, false), truth,
                           model_value(doubt->model, nonzero) ? truth : nonzero};
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        if (i && wishes[i] == wishes[i - 1])
            continue;
        Sighting sighting =
            replay_where(subject, obligations, doubt, wishes[i], i ? EFFORT_SHORT : EFFORT_GLANCE, AIM_FINDINGS);
        /* With no argument to choose, another model would take as long. */
        if (sighting == SIGHTING_FAULT ||
            (sighting == SIGHTING_CUT_SHORT && subject->pace != PACE_PATIENT && !has_free_integer(summary)))
            return sighting == SIGHTING_FAULT;
    }
    return subject->run_failure && subject->pace == PACE_PATIENT && confirm_on_wide_grid(subject, obligations, doubt);
}

bool is_known_to_fail(Case *subject, const Obligations *obligations, Rule rule, const Input *input)
{
    const Doubt *doubt = obligations->doubts.items;
    Model model;
    return doubt->model && !doubt->gap && doubt->rule == rule && doubt_is_exact(obligations->terms, doubt) &&
           solve_with(subject, doubt->formulas, inputs_are(obligations->summary, input, nullptr), EFFORT_GLANCE,
                      &model) == ANSWER_POSSIBLE;
}

bool fails_on_other_contents(Case *subject, const Obligations *obligations, const Input *input)
{
    const Summary *summary = obligations->summary;
    Term fixed = inputs_are(summary, input, nullptr);
    uint32_t tries = 0;
    VEC_EACH (doubt, obligations->doubts) {
        Model model;
        Answer answer = doubt->model && tries < 3 ? solve_with(subject, doubt->formulas, fixed, EFFORT_SHORT, &model)
                                                  : ANSWER_IMPOSSIBLE;
        tries += answer != ANSWER_IMPOSSIBLE;
        if (answer == ANSWER_POSSIBLE &&
            replay_model(subject, obligations, doubt, &model, AIM_COLLISION) == SIGHTING_FAULT)
            return true;
    }
    return false;
}

typedef struct {
    const Doubt *doubt;
    Wide threads; /* in a group of its model, or the least that counts */
} Suspect;

static int by_threads(const void *left, const void *right)
{
    const Suspect *a = left, *b = right;
    return (a->threads != b->threads ? a->threads < b->threads : a->doubt < b->doubt) ? -1 : 1;
}

/* Small groups come first where runs are long. So do all before one that no device has, which is odd to read of. */
bool confirm_doubts(Case *subject, const Obligations *obligations)
{
    const Summary *summary = obligations->summary;
    if (summary->problem->only_prove && summary->problem->semantics.rules != RULE_BIT(RULE_ASSERTION))
        return false;
    Term threads = inputs_threads(summary->terms, &summary->inputs);
    Wide least = subject->pace == PACE_BRISK ? 0 : LARGEST_REAL_GROUP;
    Suspect suspects[obligations->doubts.count + 1];
    uint32_t count = 0;
    VEC_EACH (doubt, obligations->doubts)
        if (doubt->model)
            suspects[count++] = (Suspect){doubt, wide_max(model_value(doubt->model, threads), least)};
    qsort(suspects, count, sizeof(Suspect), by_threads);
    for (uint32_t i = 0, failures = 0; i < count && failures < MOST_UNCONFIRMED; i++)
        if (suspects[i].threads <= LARGEST_REAL_GROUP || !has_finding_like(subject, suspects[i].doubt))
            failures += !confirm_doubt(subject, obligations, suspects[i].doubt);
    return subject->outcome->findings.count;
}

bool shows_at_once(Case *subject, const Obligations *obligations, const Doubt *doubt)
{
    Term ordinary = most_ordinary(subject, obligations->summary, doubt);
    return replay_where(subject, obligations, doubt, ordinary, EFFORT_GLANCE, AIM_ONE_RUN) == SIGHTING_FAULT;
}

bool first_doubt_shows(Case *subject, const Obligations *obligations)
{
    typeof(subject->outcome->findings) found = subject->outcome->findings;
    subject->outcome->findings = (typeof(found)){};
    subject->run_budget += RUN_BUDGET / 10;
    bool shows = obligations->doubts.items[0].model && confirm_doubt(subject, obligations, obligations->doubts.items);
    subject->outcome->findings = found;
    return shows;
}
