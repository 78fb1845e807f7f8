/* Adds conditions until there is a proof, and drops those that it turns out not to need. */
#include "verify/condition.h"

#include <string.h>

enum {
    MOST_ROUNDS = 16,
    MOST_WAIVED = 3,

    LEAST_DROP_BUDGET = 300 * 1000
};

Term launch_is_ample(const Case *subject, const Summary *summary, bool in_each_dimension)
{
    Terms *terms = summary->terms;
    const Inputs *inputs = &summary->inputs, *stated = &subject->inputs;
    Term ample = terms->truth;
    if (inputs_threads(terms, stated)->range.hi > inputs->warp_size)
        ample = term_le(terms, term_const(terms, inputs->warp_size + !kernel_uses_warps(summary->kernel)),
                        inputs_threads(terms, inputs));
    Term several = NULL;
    for (uint32_t d = 0; d < 3; d++)
        if (kernel_reads(summary->kernel, SPECIAL_GROUP_ID, d) && stated->num_groups[d]->range.hi > 1) {
            Term has_more = term_lt(terms, terms->one, inputs->num_groups[d]);
            several = several ? (in_each_dimension ? term_and : term_or)(terms, several, has_more) : has_more;
        }
    return several ? term_and(terms, ample, several) : ample;
}

Obligations *attempt_under(Case *subject, Conditions conditions, SliceGoal goal)
{
    Arena *arena = subject->subject.terms->arena;
    TermList formulas = {0};
    Inputs declared = subject->declared;
    declared.contents =
        arena_copy(arena, declared.contents, subject->subject.kernel->objects.count * sizeof(ContentsRule));
    VEC_EACH (condition, conditions) {
        declared.divides_fast |= condition->kind == CONDITION_FAST_DIVISION;
        ContentsRule *rule = condition_is_on_contents(*condition) ? &declared.contents[condition->index] : NULL;
        if (!rule)
            VEC_PUSH(arena, formulas, condition_formula(subject, *condition));
        else if (condition->kind == CONDITION_CONTENTS_BELOW)
            rule->below = condition->value + 1;
        else if (condition->kind == CONDITION_APART)
            rule->strides = (uint64_t)condition->value;
        else if (condition->kind == CONDITION_CONTENTS_AT_LEAST)
            rule->range.lo = wide_max(rule->range.lo, condition->value);
        else if (condition->kind == CONDITION_CONTENTS_AT_MOST)
            rule->range.hi = wide_min(rule->range.hi, condition->value);
        else
            rule->relations |= condition->kind == CONDITION_SORTED ? CONTENTS_SORTED : CONTENTS_DISTINCT;
    }
    int64_t work = subject->subject.deciders->work;
    Inputs inputs = inputs_narrow(subject->subject, &declared, formulas);
    Obligations *obligations = ARENA_NEW(arena, Obligations);
    obligations_init(obligations, summarise(subject->subject, &inputs, goal, true));
    obligations->waiver = subject->waiver;
    obligations_discharge(obligations, EFFORT_ALGEBRA, 1);
    obligations->work = subject->subject.deciders->work - work;
    return obligations;
}

static bool is_safe(const Obligations *obligations)
{
    return !obligations->stopped && !obligations->doubts.count && !obligations->terms->overflowed;
}

static Answer can_hold(const Summary *summary, Term guard)
{
    Model model = {.terms = summary->terms, .arena = summary->terms->arena};
    Query query = {.terms = summary->terms, .model = &model};
    summary_context(summary, guard, NULL, 0, &query.formulas);
    return decide(summary->deciders, &query, EFFORT_SHORT);
}

/* Marks the instructions whose accesses some thread may make. */
static bool *reachable_accesses(const Summary *summary, const bool *known)
{
    bool *reachable = ARENA_ARRAY(summary->terms->arena, bool, summary->kernel->insts.count);
    Term possible = NULL;
    VEC_EACH (access, summary->accesses) {
        ValueId inst = access->event.inst;
        if (reachable[inst] || (known && known[inst]))
            continue;
        if (access->event.guard == possible || can_hold(summary, access->event.guard) != ANSWER_IMPOSSIBLE) {
            possible = access->event.guard;
            reachable[inst] = true;
        }
    }
    return reachable;
}

static bool is_degenerate(Case *subject, const Summary *original, const Summary *summary)
{
    Terms *terms = summary->terms;
    const Term *sizes = summary->inputs.local_size;
    Term ample = launch_is_ample(subject, summary, false);
    /* A product of three free sizes is slow to meet, so a group of one row is tried first. */
    Term is_flat = term_and(terms, term_eq(terms, sizes[1], terms->one), term_eq(terms, sizes[2], terms->one));
    if (can_hold(summary, term_and(terms, ample, is_flat)) != ANSWER_POSSIBLE &&
        can_hold(summary, ample) != ANSWER_POSSIBLE)
        return true;
    const bool *lost = reachable_accesses(original, reachable_accesses(summary, NULL));
    for (ValueId inst = 0; inst < summary->kernel->insts.count; inst++)
        if (lost[inst])
            return true;
    return false;
}

static bool involves_unconstrained_input(Case *subject, const Summary *original, Condition condition)
{
    if (condition_is_on_contents(condition))
        return true;
    for (uint32_t i = 0; i < inputs_count(original->kernel); i++)
        if (is_unconstrained(subject, original, i) && condition_mentions(subject, condition, i))
            return true;
    return false;
}

/* The attempt with stored values, if that gets past the race. Else NULL. */
static Obligations *with_values(Case *subject, const Doubt *doubt, Conditions conditions, SliceGoal *goal)
{
    if (*goal == SLICE_VALUES || doubt->rule != RULE_RACE || !doubt->model)
        return NULL;
    Obligations *next = attempt_under(subject, conditions, SLICE_VALUES);
    if (next->doubts.count && next->doubts.items[0].insts[0] == doubt->insts[0] &&
        next->doubts.items[0].insts[1] == doubt->insts[1])
        return NULL;
    *goal = SLICE_VALUES;
    return next;
}

/* Iterations that overlap often write the same values, which is better news than that there may be only one. */
static bool limits_trips(Conditions conditions)
{
    VEC_EACH (condition, conditions)
        if (condition->limits_trips)
            return true;
    return false;
}

static bool is_like_finding(const Case *subject, const Doubt *doubt)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (finding->fault.rule == doubt->rule &&
            (!doubt->accesses[0] || finding->fault.object == doubt->accesses[0]->object))
            return true;
    return false;
}

/* A doubt that no run shows may be the prover's own weakness. There is then no proof, but it still matters whether
 * conditions would help with the faults that are known. So this goes on past it, or else gives NULL. */
static Obligations *past_doubt(Case *subject, const Obligations *failed, Conditions conditions, SliceGoal goal)
{
    if (!subject->outcome->findings.count || subject->waiver.likes.count >= MOST_WAIVED ||
        is_like_finding(subject, failed->doubts.items) || first_doubt_shows(subject, failed))
        return NULL;
    VEC_PUSH(failed->terms->arena, subject->waiver.likes, failed->doubts.items[0]);
    return attempt_under(subject, conditions, goal);
}

/* Unless it comes to an end, `stuck` gets an attempt with a doubt that no guess helps with: the first such, or one with
 * a race that a run shows. */
static Obligations *add_conditions(Case *subject, const Obligations *failed, Conditions *conditions, SliceGoal *goal,
                                   const Obligations **stuck)
{
    for (uint32_t round = 0; round < MOST_ROUNDS && failed->doubts.count; round++) {
        Conditions more = next_conditions(subject, failed, !round);
        Obligations *next =
            !more.count || limits_trips(more) ? with_values(subject, failed->doubts.items, *conditions, goal) : NULL;
        more.count = next ? 0 : more.count;
        VEC_EACH (condition, more)
            if (!has_condition(*conditions, condition->kind, *condition))
                VEC_PUSH(failed->terms->arena, *conditions, *condition);
        if (more.count)
            next = attempt_under(subject, *conditions, *goal);
        if (!next) {
            next = past_doubt(subject, failed, *conditions, *goal);
            if (!*stuck || (!next && failed->doubts.items[0].rule == RULE_RACE && first_doubt_shows(subject, failed)))
                *stuck = failed;
        }
        if (next && is_safe(next))
            *stuck = NULL;
        if (!next || is_safe(next))
            return next;
        failed = next;
    }
    return NULL;
}

typedef struct {
    Case *subject;
    Conditions *conditions;
    SliceGoal goal;
    Obligations *proof;
} Dropper;

static bool still_proves(Dropper *dropper, Conditions trial)
{
    Deciders *deciders = dropper->subject->subject.deciders;
    int64_t budget = deciders->algebra_budget, work = deciders->work;
    /* A condition is kept if the proof would be much harder without it. */
    deciders->algebra_budget = (int64_t)wide_min(budget, 2 * dropper->proof->work + LEAST_DROP_BUDGET);
    Obligations *next = trial.count ? attempt_under(dropper->subject, trial, dropper->goal) : NULL;
    deciders->algebra_budget = budget - (deciders->work - work);
    if (!next || !is_safe(next))
        return false;
    *dropper->conditions = trial;
    dropper->proof = next;
    return true;
}

/* Tries to do without the conditions in [first, end), or else without some of each half. */
static void drop_some(Dropper *dropper, uint32_t first, uint32_t end)
{
    Conditions trial = conditions_without(dropper->proof->terms->arena, *dropper->conditions, first, end);
    if (first == end || still_proves(dropper, trial))
        return;
    if (end - first > 1) {
        drop_some(dropper, (first + end) / 2, end);
        drop_some(dropper, first, (first + end) / 2);
        return;
    }
    Condition *condition = &dropper->conditions->items[first];
    if (condition->kind == CONDITION_POSITIVE && condition->value &&
        inputs_get(&dropper->subject->inputs, condition->index)->range.lo < 0) {
        condition->value = 0;
        condition->value = !still_proves(dropper, *dropper->conditions);
    }
}

static bool follows_from_others(Case *subject, Conditions conditions, uint32_t i)
{
    Terms *terms = subject->subject.terms;
    Condition condition = conditions.items[i];
    if (condition.kind < CONDITION_RELATION)
        return false;
    Term broken = term_not(terms, condition_formula(subject, condition));
    for (uint32_t j = 0; j < conditions.count; j++)
        if (j != i && !condition_is_on_contents(conditions.items[j]))
            broken = term_and(terms, broken, condition_formula(subject, conditions.items[j]));
    /* This is cheap, and worth asking even when the proofs have used up the budget. */
    Deciders *deciders = subject->subject.deciders;
    int64_t budget = deciders->algebra_budget;
    deciders->algebra_budget = LEAST_DROP_BUDGET;
    Answer answer = decide(deciders, &(Query){terms, {&broken, 1, 1}, NULL, false}, EFFORT_GLANCE);
    deciders->algebra_budget = budget;
    return answer == ANSWER_IMPOSSIBLE;
}

/* Signs were assumed wholesale, so most can go. A guess can go only if a later one covers it. */
static Obligations *drop_conditions(Case *subject, Obligations *proof, Conditions *conditions, SliceGoal goal)
{
    Dropper dropper = {subject, conditions, goal, proof};
    Conditions sorted = {0};
    uint32_t guessed = 0;
    for (int signs = 0; signs < 2; signs++) {
        guessed = sorted.count;
        VEC_EACH (condition, *conditions)
            if ((condition->kind == CONDITION_POSITIVE) == signs)
                VEC_PUSH(proof->terms->arena, sorted, *condition);
    }
    *conditions = sorted;
    drop_some(&dropper, guessed, conditions->count);
    for (uint32_t i = guessed; i-- > 0;) {
        if (follows_from_others(subject, *conditions, i))

            memmove(&conditions->items[i], &conditions->items[i + 1], (--conditions->count - i) * sizeof(Condition));
        else if (guessed > 1)
            drop_some(&dropper, i, i + 1);
    }
    return dropper.proof;
}

/* The proof under conditions that did for a sibling, or NULL. */
static Obligations *prove_as_before(Case *subject, const Summary *original, Conditions *conditions)
{
    SliceGoal goal = SLICE_ADDRESSES;
    Conditions recalled = experience_recall(subject, &goal);
    VEC_EACH (condition, recalled) {
        Conditions own =
            condition->kind == CONDITION_FAST_DIVISION ? fast_divisions(subject) : (Conditions){condition, 1, 1};
        if (!own.count)
            return NULL;
        *condition = own.items[0];
    }
    Obligations *proof = recalled.count ? attempt_under(subject, recalled, goal) : NULL;
    if (!proof || !is_safe(proof) || !strides_are_mere(proof->summary) ||
        is_degenerate(subject, original, proof->summary))
        return NULL;
    *conditions = recalled;
    return proof;
}

/* The proof under as few conditions as were found to do, or NULL. */
static Obligations *prove_afresh(Case *subject, const Obligations *failed, Conditions *conditions,
                                 const Obligations **stuck)
{
    Deciders *deciders = subject->subject.deciders;
    SliceGoal goal = failed->summary->has_data ? SLICE_VALUES : SLICE_ADDRESSES;
    deciders->algebra_budget = INFERENCE_BUDGET;
    /* With a gap there can be no proof, but it still matters whether a condition would help with the faults. */
    subject->waiver.of_gaps = failed->doubts.count && failed->doubts.items[0].gap && subject->outcome->findings.count;
    if (subject->waiver.of_gaps)
        failed = attempt_under(subject, *conditions, goal);
    Obligations *proof = add_conditions(subject, failed, conditions, &goal, stuck);
    bool was_waived = subject->waiver.of_gaps || subject->waiver.likes.count;
    subject->waiver = (Waiver){0};
    if (proof && was_waived)
        proof = attempt_under(subject, *conditions, goal);
    if (!proof || !is_safe(proof) || !conditions->count)
        return NULL;
    proof = drop_conditions(subject, proof, conditions, goal);
    deciders->algebra_budget = INFERENCE_BUDGET / 4;
    if (is_degenerate(subject, failed->summary, proof->summary)) {
        *stuck = failed;
        return NULL;
    }
    experience_keep(subject, *conditions, goal);
    return proof;
}

static Inference conclude(Case *subject, const Summary *original, const Obligations *proof, Conditions conditions)
{
    Inference inference = {.proof = proof->summary, .is_condition = true};
    VEC_EACH (condition, conditions) {
        const char *text = condition_text(subject, conditions, *condition);
        if (text)
            strings_add_once(subject->arena, &subject->outcome->safe_if, text);
        inference.is_condition &= involves_unconstrained_input(subject, original, *condition);
    }
    if (!subject->outcome->findings.count)
        find_excused_fault(subject, original, inference, conditions);
    return inference;
}

Inference recall_conditions(Case *subject, const Summary *original)
{
    Deciders *deciders = subject->subject.deciders;
    Conditions conditions = {0};
    int64_t budget = deciders->algebra_budget;
    deciders->algebra_budget = INFERENCE_BUDGET / 4;
    Obligations *proof = subject->has_recalled ? NULL : prove_as_before(subject, original, &conditions);
    deciders->algebra_budget = budget;

    return proof ? conclude(subject, original, proof, conditions) : (Inference){0};
}

/* A kernel may be meant for one group, or for one thread if it reads no id. That is too little for a condition, so it
 * goes into `safe_if` as a hint. True if the kernel is proved so. */
static bool hint_at_one(Case *subject, const Summary *original)
{
    const __typeof__(subject->outcome->findings) *findings = &subject->outcome->findings;
    bool is_serial = !kernel_reads_ids(original->kernel);
    Conditions ones = {0};
    VEC_EACH (finding, *findings)
        if (finding->fault.rule != RULE_RACE || (!is_serial && !fault_spans_groups(&finding->fault)))
            return false;
    for (uint32_t i = is_serial ? INPUT_LOCAL_SIZE : INPUT_NUM_GROUPS; findings->count && i < INPUT_FIRST_PARAM; i++)
        if (is_unconstrained(subject, original, i))
            VEC_PUSH(original->terms->arena, ones, (Condition){.kind = CONDITION_AT_MOST, .index = i, .value = 1});
    subject->subject.deciders->algebra_budget = INFERENCE_BUDGET / 8;
    if (!ones.count || !is_safe(attempt_under(subject, ones, SLICE_ADDRESSES)))
        return false;
    VEC_EACH (one, ones)
        VEC_PUSH(subject->arena, subject->outcome->safe_if, condition_text(subject, ones, *one));
    return true;
}

Inference infer_conditions(Case *subject, const Obligations *failed)
{
    Inference inference = recall_conditions(subject, failed->summary);
    if (inference.proof || subject->subject.problem->is_frugal)
        return inference;
    Conditions conditions = {0};
    Obligations *proof = prove_afresh(subject, failed, &conditions, &inference.stuck);
    if (!proof && subject->passed_over_apart && inference.stuck && !inference.stuck->doubts.items[0].model) {
        subject->prefers_apart = true;
        conditions = (Conditions){0};
        inference.stuck = NULL;
        proof = prove_afresh(subject, failed, &conditions, &inference.stuck);
    }
    if (!proof && !subject->subject.problem->is_at_site)
        inference.is_for_one = hint_at_one(subject, failed->summary);

    return proof ? conclude(subject, failed->summary, proof, conditions) : inference;
}
