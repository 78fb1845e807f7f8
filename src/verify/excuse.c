/* A condition counts only beside a fault that it excuses. This looks for one where the doubts' own models showed none.
 */
#include "verify/condition.h"

enum { NEGATIVE_SIZE = -64, ORDINARY_SIZE = 16 };

typedef struct {
    Case *subject;
    const Summary *original;
    Conditions conditions;
    SliceGoal goal;
} Hunt;

static void renew_budgets(Case *subject)
{
    subject->run_budget = RUN_BUDGET / 4;
    subject->subject.deciders->algebra_budget = INFERENCE_BUDGET / 4;
}

static bool shows_fault_under(const Hunt *hunt, Conditions conditions)
{
    return confirm_doubts(hunt->subject, attempt_under(hunt->subject, conditions, hunt->goal));
}

/* With all the other conditions in place, what is left of a doubt is plain enough to have a model that runs. */
static bool find_without_one(const Hunt *hunt)
{
    Arena *arena = hunt->original->terms->arena;
    renew_budgets(hunt->subject);
    for (uint32_t i = 0; i < hunt->conditions.count; i++)
        if (hunt->conditions.items[i].kind != CONDITION_FAST_DIVISION &&
            shows_fault_under(hunt, conditions_without(arena, hunt->conditions, i, i + 1)))
            return true;
    return false;
}

static Condition pinned(const Hunt *hunt, uint32_t input, Wide value)
{
    Terms *terms = hunt->original->terms;
    return (Condition){.kind = CONDITION_RELATION,
                       .formula =
                           term_eq(terms, inputs_get(&hunt->subject->declared, input), term_const(terms, value))};
}

static bool may_be_ordinary(const Summary *summary, Term input)
{
    VEC_EACH (assumption, summary->assumptions)
        if (term_mentions(*assumption, input))
            return false;
    return term_is_free_input(input) && !(input->traits & TRAIT_DATA) &&
           range_within((Range){ORDINARY_SIZE, ORDINARY_SIZE}, input->range);
}

/* So it is once a size that should be positive has this value, and the params that are tied to nothing have theirs. */
static bool find_at_size(const Hunt *hunt, Wide value)
{
    const Summary *original = hunt->original;
    renew_budgets(hunt->subject);
    VEC_EACH (condition, hunt->conditions) {
        if (condition->kind != CONDITION_POSITIVE || condition->value <= value)
            continue;
        Conditions pins = {0};
        for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(original->kernel); i++)
            if (i == condition->index || may_be_ordinary(original, inputs_get(&original->inputs, i)))
                VEC_PUSH(original->terms->arena, pins, pinned(hunt, i, i == condition->index ? value : ORDINARY_SIZE));
        if (shows_fault_under(hunt, pins))
            return true;
    }
    return false;
}

void find_excused_fault(Case *subject, const Summary *original, Inference inference, Conditions conditions)
{
    Hunt hunt = {subject, original, conditions, inference.proof->has_data ? SLICE_VALUES : SLICE_ADDRESSES};
    if (glance_for_faults(subject, original) || find_without_one(&hunt) || !inference.is_condition ||
        find_at_size(&hunt, NEGATIVE_SIZE))
        return;
    subject->zero_quotients = true;
    if (find_at_size(&hunt, 0))
        VEC_PUSH(subject->arena, subject->outcome->notes,
                 "the result of a division by zero is unspecified; in the run shown it is 0");
    subject->zero_quotients = false;
}
