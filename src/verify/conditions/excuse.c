/* A condition counts only beside a fault that it excuses. This looks for one where the doubts' own models showed none.
 */
#include "verify/conditions/condition.h"

enum { NEGATIVE_SIZE = -64, SMALL_SIZE = 16, LARGE_SIZE = 512 };

typedef struct {
    Case *subject;
    const Summary *original;
    Conditions conditions;
    SliceGoal goal;
} Hunt;

static void renew_budgets(Case *subject)
{
    subject->run_budget = RUN_BUDGET / 4;
    deciders_allow(subject->subject.deciders, INFERENCE_BUDGET / 4);
}

static bool shows_fault_under(const Hunt *hunt, Conditions conditions)
{
    hunt->subject->harmless_meetings = (Table){};
    return confirm_doubts(hunt->subject, attempt_under(hunt->subject, conditions, hunt->goal));
}

static Condition pinned(const Hunt *hunt, uint32_t input, Wide value)
{
    Terms *terms = hunt->original->terms;
    return (Condition){.kind = CONDITION_RELATION,
                       .formula =
                           term_eq(terms, inputs_get(&hunt->subject->declared, input), term_const(terms, value))};
}

/* Adds that each param has `value`, if neither the kernel's assumptions nor `conditions` speak of it. */
static Conditions with_others_at(const Hunt *hunt, Conditions set, Conditions conditions, Wide value)
{
    const Summary *original = hunt->original;
    set.capacity = set.count;
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(original->kernel); i++) {
        Term input = inputs_get(&original->inputs, i);
        bool is_open = term_is_free_input(input) && !(input->traits & TRAIT_DATA) &&
                       range_within((Range){value, value}, input->range);
        VEC_EACH (assumption, original->assumptions)
            is_open = is_open && !term_mentions(*assumption, input);
        VEC_EACH (condition, conditions)
            is_open = is_open && !condition_mentions(hunt->subject, *condition, i);
        if (is_open)
            VEC_PUSH(original->terms->arena, set, pinned(hunt, i, value));
    }
    return set;
}

/* With all the other conditions in place, what is left of a doubt is plain enough to have a model that runs. Two
 * threads may still write equal values unless their loops run, so `others` may give the params that do not matter. */
static bool find_without_one(const Hunt *hunt, Wide others)
{
    Arena *arena = hunt->original->terms->arena;
    renew_budgets(hunt->subject);
    for (uint32_t i = 0; i < hunt->conditions.count; i++) {
        Conditions rest = conditions_without(arena, hunt->conditions, i, i + 1);
        if (hunt->conditions.items[i].kind != CONDITION_FAST_DIVISION &&
            shows_fault_under(hunt, others ? with_others_at(hunt, rest, hunt->conditions, others) : rest))
            return true;
    }
    return false;
}

/* Products are linear once a size that should be positive has this value, and the other params have theirs. */
static bool find_at_size(const Hunt *hunt, Wide value)
{
    renew_budgets(hunt->subject);
    VEC_EACH (condition, hunt->conditions) {
        if (condition->kind != CONDITION_POSITIVE || condition->value <= value)
            continue;
        Condition pin = pinned(hunt, condition->index, value);
        Conditions only = {&pin, 1, 1};
        if (shows_fault_under(hunt, with_others_at(hunt, only, only, SMALL_SIZE)))
            return true;
    }
    return false;
}

void find_excused_fault(Case *subject, const Summary *original, Inference inference, Conditions conditions)
{
    Hunt hunt = {subject, original, conditions, inference.proof->has_data ? SLICE_VALUES : SLICE_ADDRESSES};
    if (glance_for_faults(subject, original) || find_without_one(&hunt, 0) || find_without_one(&hunt, LARGE_SIZE) ||
        !inference.is_condition || find_at_size(&hunt, NEGATIVE_SIZE))
        return;
    subject->zero_quotients = true;
    if (find_at_size(&hunt, 0))
        VEC_PUSH(subject->arena, subject->outcome->notes,
                 "the result of a division by zero is unspecified; in the run shown it is 0");
    subject->zero_quotients = false;
}
