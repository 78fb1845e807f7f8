/* Chooses the next conditions to try. Some are presumed wholesale, since they change the terms that a guess works on.
 */
#include "prove/divide.h"
#include "verify/conditions/condition.h"

static bool is_signed_stride(Terms *terms, Term offset, Term param)
{
    return param->range.lo < 0 && term_divide(terms, offset, param).quotient->kind == TERM_APPLY;
}

/* Where a sign is open, indices wrap in ways that no guess on the finished terms can undo. */
static Conditions positive_params(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Terms *terms = summary->terms;
    Term all = term_all(terms, doubt->formulas.items, doubt->formulas.count);
    Term offset = doubt->rule == RULE_RACE && doubt->accesses[0] ? doubt->accesses[0]->offset : terms->zero;
    Conditions positive = {};
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(summary->kernel); i++) {
        Term input = inputs_get(&summary->inputs, i);
        if (term_is_free_input(input) && term_is_free_input(inputs_get(&subject->declared, i)) &&
            !(input->traits & TRAIT_DATA) && input->range.lo < 1 && input->range.hi > UINT8_MAX &&
            (term_mentions(all, input) || is_signed_stride(terms, offset, input)))
            VEC_PUSH(terms->arena, positive, (Condition){.kind = CONDITION_POSITIVE, .index = i, .value = 1});
    }
    Applications indices = {};
    if (offset->traits & TRAIT_NONLINEAR)
        term_find_applications(terms->arena, &indices, offset);
    VEC_EACH (index, indices.found) {
        Condition natural = {.kind = CONDITION_CONTENTS_AT_LEAST, .index = (*index)->symbol->index};
        if ((*index)->symbol->role == ROLE_CONTENT && (*index)->range.lo < 0 && (*index)->symbol->bytes >= 4 &&
            !summary->kernel->objects.items[natural.index].initial && !has_condition(positive, natural.kind, natural) &&
            summary->inputs.contents[natural.index].range.lo < 0)
            VEC_PUSH(terms->arena, positive, natural);
    }
    return positive;
}

/* With one row in a group, what depends on the row is the same for all, which no guess on finished terms can see. */
static Conditions flat_groups(const Summary *summary)
{
    Conditions flat = {};
    for (uint32_t d = 1; d < 3; d++)
        if (term_is_free_input(summary->inputs.local_size[d]) && summary->inputs.local_size[d]->range.lo == 1)
            VEC_PUSH(summary->terms->arena, flat,
                     (Condition){.kind = CONDITION_AT_MOST, .index = INPUT_LOCAL_SIZE + d, .value = 1});
    return flat;
}

Conditions fast_divisions(Case *subject)
{
    const Kernel *kernel = subject->subject.kernel;
    Terms *terms = subject->subject.terms;
    Condition condition = {.kind = CONDITION_FAST_DIVISION, .formula = terms->truth};
    Strings names = {};
    Conditions found = {};
    VEC_EACH (inst, kernel->insts) {
        FastDivision fast = find_fast_division(kernel, inst);
        if (!fast.dividend)
            continue;
        const Param *params = kernel->params.items;
        Term divisor = subject->declared.params[fast.has_divisor ? fast.divisor : fast.multiplier];
        if (!term_is_free_input(subject->inputs.params[fast.multiplier]))
            return found;
        condition.formula = term_and(terms, condition.formula, term_lt(terms, terms->zero, divisor));
        strings_add_once(terms->arena, &names,
                         arena_printf(terms->arena, "(%s, %s)%s%s", params[fast.multiplier].name,
                                      params[fast.shift].name, fast.has_divisor ? " by " : "",
                                      fast.has_divisor ? params[fast.divisor].name : ""));
    }
    condition.text =
        arena_printf(terms->arena, "each multiplier and shift divides: %s", strings_join(terms->arena, names, ", "));
    if (names.count)
        VEC_PUSH(terms->arena, found, condition);
    return found;
}

/* A counter or a flag that orders other memory is meant to start at 0. */
static void add_cleared_counters(const Summary *summary, Conditions *conditions)
{
    VEC_EACH (access, summary->accesses) {
        Condition cleared = {.kind = CONDITION_CONTENTS_AT_LEAST, .index = access->object};
        if (!summary->fences.count || access->touch != TOUCH_ATOMIC || !access->data ||
            (access->offset->traits & TRAITS_VARYING) ||
            summary->kernel->objects.items[access->object].space != SPACE_GLOBAL ||
            has_condition(*conditions, cleared.kind, cleared) ||
            summary_implies(summary, summary->terms->truth, term_is_zero(summary->terms, access->data)))
            continue;
        VEC_PUSH(summary->terms->arena, *conditions, cleared);
        cleared.kind = CONDITION_CONTENTS_AT_MOST;
        VEC_PUSH(summary->terms->arena, *conditions, cleared);
    }
}

/* Whether it makes room for a value that nothing but its type bounds. */
static bool has_huge_factor(Term relation)
{
    for (uint32_t i = 0; relation->kind == TERM_GE && i < term_size(relation->args[0]); i++)
        if (wide_abs(term_coef(relation->args[0], i)) >= WIDE_BIT(24))
            return true;
    return false;
}

/* A flat grid, or relations among strides that are huge or need multiples as well, are seldom what the author meant. */
static bool is_contrived(Conditions conditions)
{
    bool has_relation = false, has_multiple = false, is_flat = false;
    VEC_EACH (condition, conditions) {
        if (condition->kind == CONDITION_RELATION && has_huge_factor(condition->formula))
            return true;
        has_relation |= condition->kind == CONDITION_RELATION;
        has_multiple |= condition->kind == CONDITION_MULTIPLE && condition->index >= INPUT_FIRST_PARAM;
        is_flat |= condition->kind == CONDITION_AT_MOST && condition->value == 1 &&
                   condition->index >= INPUT_NUM_GROUPS && condition->index < INPUT_FIRST_PARAM;
    }
    return is_flat || (has_relation && has_multiple);
}

Conditions next_conditions(Case *subject, const Obligations *failed, bool is_first)
{
    const Summary *summary = failed->summary;
    const Doubt *doubt = &failed->doubts.items[0];
    Conditions more = is_first ? fast_divisions(subject) : (Conditions){};
    if (is_first)
        add_cleared_counters(summary, &more);
    if (!more.count)
        more = positive_params(subject, summary, doubt);
    if (!more.count && doubt->rule == RULE_DIVERGENCE && doubt->formulas.count &&
        (doubt->formulas.items[0]->traits & TRAIT_UNKNOWN))
        more = flat_groups(summary);
    if (!more.count)
        more = whole_strides(summary, doubt);
    if (!more.count)
        more = strides_apart(summary, doubt, !subject->prefers_apart);
    if (!more.count) {
        Conditions apart = strides_apart(summary, doubt, false);
        more = guess_conditions(subject, summary, doubt);
        if (apart.count && (!more.count || is_contrived(more)))
            more = apart;
        else
            subject->passed_over_apart |= apart.count > 0;
    }
    if (!more.count)
        more = flat_groups(summary);
    for (uint32_t i = 0; (summary->problem->dumps & DUMP_OBLIGATIONS) && i < more.count; i++)
        fprintf(stderr, "condition for line %u: %s\n", line_of(summary->kernel, doubt->insts[0]),
                condition_text(subject, (Conditions){}, more.items[i]));
    return more;
}
