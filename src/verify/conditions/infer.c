/* Adds conditions until there is a proof. */
#include "verify/conditions/condition.h"

enum { MOST_ROUNDS = 16, MOST_WAIVED = 3 };

Obligations *attempt_under(Case *subject, Conditions conditions, SliceGoal goal)
{
    static const ContentsKind STATED_KINDS[] = {
        [CONDITION_APART] = STATED_APART,          [CONDITION_DISTINCT] = STATED_DISTINCT,
        [CONDITION_SORTED] = STATED_SORTED,        [CONDITION_CONTENTS_AT_MOST] = STATED_AT_MOST,
        [CONDITION_CONTENTS_BELOW] = STATED_BELOW, [CONDITION_CONTENTS_AT_LEAST] = STATED_AT_LEAST};
    Arena *arena = subject->subject.terms->arena;
    TermList formulas = {};
    Inputs declared = subject->declared;
    declared.contents =
        arena_copy(arena, declared.contents, subject->subject.kernel->objects.count * sizeof(ContentsRule));
    VEC_EACH (condition, conditions) {
        declared.divides_fast |= condition->kind == CONDITION_FAST_DIVISION;
        if (condition_is_on_contents(*condition))
            contents_rule_add(&declared.contents[condition->index], STATED_KINDS[condition->kind], condition->value);
        else
            VEC_PUSH(arena, formulas, condition_formula(subject, *condition));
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

static bool involves_unconstrained_input(Case *subject, const Summary *original, Condition condition)
{
    if (condition_is_on_contents(condition))
        return true;
    for (uint32_t i = 0; i < inputs_count(original->kernel); i++)
        if (is_unconstrained(subject, original, i) && condition_mentions(subject, condition, i))
            return true;
    return false;
}

/* The attempt with stored values, if that gets past the race. Else nullptr. */
static Obligations *with_values(Case *subject, const Doubt *doubt, Conditions conditions, SliceGoal *goal)
{
    if (*goal == SLICE_VALUES || doubt->rule != RULE_RACE || !doubt->model)
        return nullptr;
    Obligations *next = attempt_under(subject, conditions, SLICE_VALUES);
    const Doubt *left = next->doubts.count ? next->doubts.items : nullptr;
    if (left && left->insts[0] == doubt->insts[0] && left->insts[1] == doubt->insts[1] &&
        (!left->other || !doubt->other || left->other->kind == doubt->other->kind))
        return nullptr;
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

/* A doubt that no run shows may be the prover's own weakness. There is then no proof, but it still matters whether
 * conditions would help with the faults that are known. So this goes on past it, or else gives nullptr. */
static Obligations *past_doubt(Case *subject, const Obligations *failed, Conditions conditions, SliceGoal goal)
{
    if (!subject->outcome->findings.count || subject->waiver.likes.count >= MOST_WAIVED ||
        has_finding_like(subject, failed->doubts.items) || first_doubt_shows(subject, failed))
        return nullptr;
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
            !more.count || limits_trips(more) ? with_values(subject, failed->doubts.items, *conditions, goal) : nullptr;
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
        if (next && obligations_are_met(next))
            *stuck = nullptr;
        if (!next || obligations_are_met(next))
            return next;
        failed = next;
    }
    return nullptr;
}

/* The proof under conditions that did for a sibling, or nullptr. */
static Obligations *prove_as_before(Case *subject, const Summary *original, Conditions *conditions)
{
    SliceGoal goal = SLICE_ADDRESSES;
    Conditions recalled = experience_recall(subject, &goal);
    VEC_EACH (condition, recalled) {
        Conditions own =
            condition->kind == CONDITION_FAST_DIVISION ? fast_divisions(subject) : (Conditions){condition, 1, 1};
        if (!own.count)
            return nullptr;
        *condition = own.items[0];
    }
    Obligations *proof = recalled.count ? attempt_under(subject, recalled, goal) : nullptr;
    if (!proof || !obligations_are_met(proof) || !strides_are_mere(proof->summary) ||
        is_degenerate(subject, original, proof->summary))
        return nullptr;
    *conditions = recalled;
    return proof;
}

/* The proof under as few conditions as were found to do, or nullptr. */
static Obligations *prove_afresh(Case *subject, const Obligations *failed, Conditions *conditions,
                                 const Obligations **stuck)
{
    Deciders *deciders = subject->subject.deciders;
    SliceGoal goal = failed->summary->has_data ? SLICE_VALUES : SLICE_ADDRESSES;
    deciders_allow(deciders, INFERENCE_BUDGET);
    /* With a gap there can be no proof, but it still matters whether a condition would help with the faults. */
    subject->waiver.of_gaps = failed->doubts.count && failed->doubts.items[0].gap && subject->outcome->findings.count;
    if (subject->waiver.of_gaps)
        failed = attempt_under(subject, *conditions, goal);
    Obligations *proof = add_conditions(subject, failed, conditions, &goal, stuck);
    bool was_waived = subject->waiver.of_gaps || subject->waiver.likes.count;
    subject->waiver = (Waiver){};
    if (proof && was_waived)
        proof = attempt_under(subject, *conditions, goal);
    if (!proof || !obligations_are_met(proof) || !conditions->count)
        return nullptr;
    proof = drop_conditions(subject, proof, conditions, goal);
    deciders_allow(deciders, INFERENCE_BUDGET / 4);
    if (is_degenerate(subject, failed->summary, proof->summary)) {
        *stuck = failed;
        return nullptr;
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
    Conditions conditions = {};
    int64_t left = deciders_allow(deciders, INFERENCE_BUDGET / 4);
    Obligations *proof = subject->has_recalled ? nullptr : prove_as_before(subject, original, &conditions);
    deciders_allow(deciders, left);
    return proof ? conclude(subject, original, proof, conditions) : (Inference){};
}

/* Proves the kernel with each free size in [first, end) at 1, but the first at no more than `most`. */
static bool hint_at_sizes(Case *subject, const Summary *original, uint32_t first, uint32_t end, Wide most)
{
    Conditions bounds = {};
    for (uint32_t i = first; i < end; i++)
        if (is_unconstrained(subject, original, i))
            VEC_PUSH(original->terms->arena, bounds,
                     (Condition){.kind = CONDITION_AT_MOST, .index = i, .value = i == first ? most : 1});
    deciders_allow(subject->subject.deciders, INFERENCE_BUDGET / 8);
    const Obligations *proof =
        bounds.count ? attempt_under(subject, bounds, original->has_data ? SLICE_VALUES : SLICE_ADDRESSES) : nullptr;
    if (!proof || !obligations_are_met(proof) || (most > 1 && loses_accesses(original, proof->summary)))
        return false;
    VEC_EACH (bound, bounds)
        VEC_PUSH(subject->arena, subject->outcome->safe_if, condition_text(subject, bounds, *bound));
    return true;
}

/* A kernel may be meant for a group of a warp or half of one, for one group, or for one thread if it reads no id. That
 * is too little for a condition, so it goes into `safe_if` as a hint. */
static Hint hint_at_small_launch(Case *subject, const Summary *original)
{
    if (!subject->outcome->findings.count)
        return HINT_NONE;
    bool are_races = true, span_groups = true;
    VEC_EACH (finding, subject->outcome->findings) {
        are_races &= finding->fault.rule == RULE_RACE;
        span_groups &= fault_spans_groups(&finding->fault);
    }
    if (!kernel_reads_ids(original->kernel))
        return are_races && hint_at_sizes(subject, original, INPUT_LOCAL_SIZE, INPUT_FIRST_PARAM, 1) ? HINT_ONE_THREAD
                                                                                                     : HINT_NONE;
    bool is_row =
        original->inputs.local_size[1] == original->terms->one && is_unconstrained(subject, original, INPUT_LOCAL_SIZE);
    uint32_t end = kernel_reads_any(original->kernel, SPECIAL_GROUP_ID) ? INPUT_NUM_GROUPS : INPUT_FIRST_PARAM;
    for (Wide threads = original->inputs.warp_size; is_row && threads && 2 * threads >= original->inputs.warp_size;
         threads /= 2)
        if (hint_at_sizes(subject, original, INPUT_LOCAL_SIZE, end, threads))
            return HINT_NARROW_GROUPS;
    if (are_races && span_groups) /* one group says nothing for the verdict */
        hint_at_sizes(subject, original, INPUT_NUM_GROUPS, INPUT_FIRST_PARAM, 1);
    return HINT_NONE;
}

Inference infer_conditions(Case *subject, const Obligations *failed)
{
    Inference inference = recall_conditions(subject, failed->summary);
    if (inference.proof || subject->subject.problem->is_frugal)
        return inference;
    Conditions conditions = {};
    Obligations *proof = prove_afresh(subject, failed, &conditions, &inference.stuck);
    if (!proof && subject->passed_over_apart && inference.stuck && !inference.stuck->doubts.items[0].model) {
        subject->prefers_apart = true;
        conditions = (Conditions){};
        inference.stuck = nullptr;
        proof = prove_afresh(subject, failed, &conditions, &inference.stuck);
    }
    if (!proof && !subject->subject.problem->is_at_site)
        inference.hint = hint_at_small_launch(subject, failed->summary);
    return proof ? conclude(subject, failed->summary, proof, conditions) : inference;
}
