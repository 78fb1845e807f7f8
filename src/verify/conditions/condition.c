/* What a condition means, as a formula and in words. */
#include "verify/conditions/condition.h"

Term condition_formula(const Case *subject, Condition condition)
{
    Terms *terms = subject->subject.terms;
    if (condition.formula)
        return condition.formula;
    Term input = inputs_get(&subject->declared, condition.index), value = term_const(terms, condition.value),
         any = terms->falsity;
    switch (condition.kind) {
    case CONDITION_AT_MOST: return term_le(terms, input, value);
    case CONDITION_MULTIPLE: return term_is_zero(terms, term_mod_by(terms, input, condition.value));
    case CONDITION_POWER_OF_TWO:
        for (Wide power = 1; power <= input->range.hi; power *= 2)
            any = term_or(terms, any, term_eq(terms, input, term_const(terms, power)));
        return any;
    default: return term_le(terms, value, input);
    }
}

bool condition_mentions(const Case *subject, Condition condition, uint32_t input)
{
    if (!condition_is_on_contents(condition))
        return term_mentions(condition_formula(subject, condition), inputs_get(&subject->declared, input));
    uint32_t param = input - INPUT_FIRST_PARAM;
    return condition.kind == CONDITION_APART ? param < MOST_STRIDE_PARAMS && (condition.value >> param & 1)
                                             : condition.kind == CONDITION_CONTENTS_BELOW && condition.value == param;
}

bool has_condition(Conditions conditions, ConditionKind kind, Condition like)
{
    VEC_EACH (condition, conditions)
        if (condition->kind == kind && condition->index == like.index && condition->value == like.value &&
            condition->formula == like.formula)
            return true;
    return false;
}

Conditions conditions_without(Arena *arena, Conditions all, uint32_t first, uint32_t end)
{
    Conditions rest = {};
    for (uint32_t i = 0; i < all.count; i++)
        if (i < first || i >= end)
            VEC_PUSH(arena, rest, all.items[i]);
    return rest;
}

/* The one value that the conditions leave an input that has an upper bound among them, or 0. */
static Wide pinned_to(Conditions all, uint32_t input)
{
    VEC_EACH (most, all) {
        if (most->kind != CONDITION_AT_MOST || most->index != input)
            continue;
        if (has_condition(all, CONDITION_AT_LEAST, *most) || (input < INPUT_FIRST_PARAM && most->value == 1))
            return most->value;
        VEC_EACH (unit, all)
            if (input < INPUT_FIRST_PARAM && unit->kind == CONDITION_MULTIPLE && unit->index == input &&
                most->value / unit->value == 1)
                return unit->value;
    }
    return 0;
}

/* A bound, moved inward to the first value that the other conditions allow. */
static Wide tight_bound(Conditions all, Condition bound)
{
    int sign = bound.kind == CONDITION_AT_MOST ? 1 : -1;
    VEC_EACH (unit, all)
        if (unit->kind == CONDITION_MULTIPLE && unit->index == bound.index)
            return bound.value - sign * wide_mod(sign * bound.value, unit->value);
    return bound.value;
}

static const char *apart_text(Case *subject, const char *buffer, uint64_t strides)
{
    Strings names = {};
    for (; strides; strides &= strides - 1)
        VEC_PUSH(subject->arena, names, subject->subject.kernel->params.items[__builtin_ctzll(strides)].name);
    return arena_printf(subject->arena, "the strides of %s do not overlap: %s", buffer,
                        strings_join(subject->arena, names, ", "));
}

const char *condition_text(Case *subject, Conditions all, Condition condition)
{
    Arena *arena = subject->arena;
    char buffer[WIDE_TEXT_SIZE];
    bool is_bound = condition.kind == CONDITION_AT_LEAST || condition.kind == CONDITION_AT_MOST;
    const char *value = wide_text(is_bound ? tight_bound(all, condition) : condition.value, buffer), *name = nullptr;
    if (condition.formula)
        return condition.text ? arena_strdup(arena, condition.text) : term_text(arena, condition.formula);
    name = condition_is_on_contents(condition) ? subject->subject.kernel->objects.items[condition.index].name
                                               : inputs_get(&subject->declared, condition.index)->symbol->name;
    switch (condition.kind) {
    case CONDITION_APART: return apart_text(subject, name, (uint64_t)condition.value);
    case CONDITION_DISTINCT: return arena_printf(arena, "the values loaded from %s are distinct", name);
    case CONDITION_SORTED: return arena_printf(arena, "the values in %s never decrease", name);
    case CONDITION_CONTENTS_AT_MOST:
        return arena_printf(arena, "the values loaded from %s are at most %s", name, value);
    case CONDITION_CONTENTS_BELOW:
        return arena_printf(arena, "the values loaded from %s are below %s", name,
                            subject->subject.kernel->params.items[condition.value].name);
    case CONDITION_CONTENTS_AT_LEAST:
        return arena_printf(arena, "the values loaded from %s are at least %s", name, value);
    case CONDITION_POWER_OF_TWO:
        return pinned_to(all, condition.index) ? nullptr : arena_printf(arena, "%s is a power of two", name);
    case CONDITION_POSITIVE: return arena_printf(arena, condition.value ? "%s > 0" : "%s >= 0", name);
    case CONDITION_AT_MOST:
        if (pinned_to(all, condition.index))
            return arena_printf(arena, "%s == %s", name, wide_text(pinned_to(all, condition.index), buffer));
        return arena_printf(arena, "%s <= %s", name, value);
    default:
        if (pinned_to(all, condition.index))
            return nullptr;
        if ((condition.kind == CONDITION_AT_LEAST || condition.index < INPUT_FIRST_PARAM) &&
            condition.value == inputs_get(&subject->declared, condition.index)->range.hi)
            return arena_printf(arena, "%s == %s", name, value);
        return arena_printf(arena, condition.kind == CONDITION_MULTIPLE ? "%s %% %s == 0" : "%s >= %s", name, value);
    }
}

Conditions conditions_joined(Arena *arena, Conditions a, Conditions b)
{
    a.capacity = a.count;
    VEC_EACH (condition, b)
        VEC_PUSH(arena, a, *condition);
    return a;
}
