/* Drops the conditions that a whole proof turns out not to need. Signs were assumed wholesale, so most can go. A guess
 * can go only if a later one covers it. */
#include "verify/conditions/condition.h"

#include <string.h>

enum { LEAST_DROP_BUDGET = 300'000 };

typedef struct {
    Case *subject;
    Conditions *conditions;
    SliceGoal goal;
    Obligations *proof;
} Dropper;

static bool still_proves(Dropper *dropper, Conditions trial)
{
    Deciders *deciders = dropper->subject->subject.deciders;
    int64_t work = deciders->work;
    /* A condition is kept if the proof would be much harder without it. */
    int64_t left = deciders_allow(
        deciders, (int64_t)wide_min(deciders->algebra_budget, 2 * dropper->proof->work + LEAST_DROP_BUDGET));
    Obligations *next = trial.count ? attempt_under(dropper->subject, trial, dropper->goal) : nullptr;
    deciders_allow(deciders, left - (deciders->work - work));
    if (!next || !obligations_are_met(next))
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
    int64_t left = deciders_allow(deciders, LEAST_DROP_BUDGET);
    Answer answer = decide(deciders, &(Query){terms, {&broken, 1, 1}, nullptr, false}, EFFORT_GLANCE);
    deciders_allow(deciders, left);
    return answer == ANSWER_IMPOSSIBLE;
}

Obligations *drop_conditions(Case *subject, Obligations *proof, Conditions *conditions, SliceGoal goal)
{
    Dropper dropper = {subject, conditions, goal, proof};
    Conditions sorted = {};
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
