/* Makes a set of conditions that rules one doubt out as small and as weak as it can. */
#include "verify/conditions/guesser.h"

#include <stdlib.h>

/* A bound that is known to do, and a looser one that is known not to. */
typedef struct {
    Wide good, bad;
} Bracket;

static bool try_bound(Guesser *guesser, Conditions set, Condition *condition, Wide value, Bracket *bracket)
{
    condition->value = value;
    bool does = suffices(guesser, set);
    *(does ? &bracket->good : &bracket->bad) = value;
    return does;
}

/* Moves a bound as far toward `loosest`, which is known not to do, as it can go. An upper bound mostly stays, or ends
 * at a power of two. */
static void loosen(Guesser *guesser, Conditions set, Condition *condition, Wide loosest)
{
    Bracket known = {condition->value, loosest};
    Wide toward = loosest > known.good ? 1 : -1;
    if (known.good > 0 && loosest > known.good + 1 && try_bound(guesser, set, condition, known.good + 1, &known))
        for (unsigned leap = 0; WIDE_BIT(wide_bits(known.good)) < known.bad; leap = 2 * leap + 1) {
            unsigned next = wide_bits(known.good), room = wide_bits(known.bad - 1) - next;
            try_bound(guesser, set, condition, WIDE_BIT(next + (unsigned)wide_min(leap, room / 2)), &known);
        }
    for (Wide step = 1; wide_abs(known.bad - known.good) > 1; step *= 4)
        try_bound(guesser, set, condition, known.good + toward * wide_min(step, wide_abs(known.bad - known.good) / 2),
                  &known);
    condition->value = known.good;
}

static bool is_of_group_size(const Guesser *guesser, Term monomial)
{
    const Term *sizes = guesser->subject->declared.local_size;
    for (uint32_t i = 0; i < term_degree(monomial); i++) {
        Term factor = term_factor(monomial, i);
        if (factor != sizes[0] && factor != sizes[1] && factor != sizes[2])
            return false;
    }
    return true;
}

/* Bounds on quotients leave a margin in a relation that it seldom needs. */
static void drop_margin(Guesser *guesser, Conditions set, Condition *condition)
{
    Terms *terms = guesser->terms;
    Term strict = condition->formula, sum = strict->kind == TERM_GE ? strict->args[0] : terms->zero;
    if (!term_constant(sum) || term_size(sum) < 2)
        return;
    Term round = term_plus(terms, sum, -term_constant(sum));
    /* A margin that is offset by a constant stands for a bounded group's size. */
    for (uint32_t i = 0; i < term_size(sum) && term_constant(sum) > 0; i++)
        if (is_of_group_size(guesser, term_monomial(sum, i)))
            round = term_sub(terms, round, term_scale(terms, term_monomial(sum, i), term_coef(sum, i)));
    if (term_constant(sum) > 0 && term_size(round) == term_size(sum))
        return;
    condition->formula = term_nonnegative(terms, round);
    if (!suffices(guesser, set))
        condition->formula = strict;
}

static void weaken(Guesser *guesser, Conditions set, Condition *condition)
{
    Range range = {INT32_MIN, UINT32_MAX};
    if (!condition_is_on_contents(*condition) && condition->kind != CONDITION_RELATION)
        range = inputs_get(&guesser->summary->inputs, condition->index)->range;
    switch (condition->kind) {
    case CONDITION_CONTENTS_AT_MOST:
    case CONDITION_AT_MOST: loosen(guesser, set, condition, range.hi); break;
    case CONDITION_CONTENTS_AT_LEAST:
    case CONDITION_AT_LEAST: loosen(guesser, set, condition, range.lo); break;
    case CONDITION_POSITIVE: loosen(guesser, set, condition, -1); break;
    case CONDITION_RELATION: drop_margin(guesser, set, condition); break;
    case CONDITION_MULTIPLE:
        do
            condition->value /= 2;
        while (condition->value > 1 && suffices(guesser, set));
        condition->value *= 2;
        break;
    default: break;
    }
}

static int by_kind(const void *left, const void *right)
{
    const Condition *a = left, *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return a->formula ? (int)a->formula->id - (int)b->formula->id : (int)b->index - (int)a->index;
}

/* That a group has one row is simple to meet, and sizes that make up for its loss are not. So it is given up last. */
static bool is_flatness(Condition condition)
{
    return condition.kind == CONDITION_AT_MOST && condition.index && condition.index < INPUT_NUM_GROUPS &&
           condition.value == 1;
}

/* A kernel with launch bounds is meant for groups of that size, and the proof is far easier if they have it. */
static bool is_meant_size(const Guesser *guesser, Condition condition)
{
    return condition.kind == CONDITION_AT_LEAST && condition.index == INPUT_LOCAL_SIZE &&
           condition.value == guesser->summary->kernel->max_threads;
}

/* Gives up, in their order, what it can of the conditions in [first, end): all at once, or else some of each half. */
static Conditions without_some(Guesser *guesser, Conditions set, bool flatness, uint32_t first, uint32_t end)
{
    Conditions rest = {};
    for (uint32_t i = 0; i < set.count; i++)
        if (i < first || i >= end || is_flatness(set.items[i]) != flatness || is_meant_size(guesser, set.items[i]))
            VEC_PUSH(guesser->terms->arena, rest, set.items[i]);
    if (rest.count == set.count || suffices(guesser, rest))
        return rest;
    if (rest.count + 1 == set.count)
        return set;
    uint32_t middle = (first + end) / 2;
    rest = without_some(guesser, set, flatness, first, middle);
    uint32_t gone = set.count - rest.count;
    return without_some(guesser, rest, flatness, middle - gone, end - gone);
}

/* That a param is a multiple of the group's size may hold only because the size was set, and hide a smaller factor. */
static void prefer_constant_multiple(Guesser *guesser, Conditions set, Condition *condition)
{
    const Inputs *declared = &guesser->subject->declared;
    Condition relation = *condition;
    VEC_EACH (size, set) {
        for (uint32_t i = 0;
             size->kind == CONDITION_AT_MOST && size->index < INPUT_NUM_GROUPS && i < guesser->params.count; i++) {
            uint32_t param = guesser->params.items[i];
            if (relation.formula !=
                is_multiple_of(guesser->terms, inputs_get(declared, param), declared->local_size[size->index]))
                continue;
            *condition = (Condition){.kind = CONDITION_MULTIPLE, .index = param, .value = size->value / 2};
            if (condition->value < 2 || !suffices(guesser, set))
                *condition = relation;
            return;
        }
    }
}

Conditions minimised(Guesser *guesser, Conditions set)
{
    VEC_EACH (condition, set)
        if (condition->kind == CONDITION_RELATION)
            prefer_constant_multiple(guesser, set, condition);
    qsort(set.items, set.count, sizeof(Condition), by_kind);
    set = without_some(guesser, set, false, 0, set.count);
    VEC_EACH (condition, set)
        if (!is_flatness(*condition) && !is_meant_size(guesser, *condition))
            weaken(guesser, set, condition);
    return without_some(guesser, set, true, 0, set.count);
}
