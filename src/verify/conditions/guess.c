/* Tests sets of conditions against one doubt. Each failed set leaves a model, and a later set that this model meets is
 * not tried. */
#include "verify/conditions/guesser.h"

enum { MOST_APPLICATIONS = 3000 };

static Term contents_formula(Guesser *guesser, Condition condition)
{
    Terms *terms = guesser->terms;
    Term all = terms->truth, bound = term_const(terms, condition.value);
    VEC_EACH (load, guesser->mentioned.found) {
        if ((*load)->symbol->role != ROLE_CONTENT || (*load)->symbol->index != condition.index)
            continue;
        if (condition.kind == CONDITION_CONTENTS_BELOW)
            all = term_and(terms, all, term_lt(terms, *load, guesser->summary->inputs.params[condition.value]));
        else if (condition.kind == CONDITION_CONTENTS_AT_LEAST || condition.kind == CONDITION_CONTENTS_AT_MOST)
            all = term_and(terms, all,
                           condition.kind == CONDITION_CONTENTS_AT_MOST ? term_le(terms, *load, bound)
                                                                        : term_le(terms, bound, *load));
        else
            for (const Term *other = guesser->mentioned.found.items; other < load; other++)
                all = term_and(
                    terms, all,
                    contents_relation(terms, condition.kind == CONDITION_SORTED ? CONTENTS_SORTED : CONTENTS_DISTINCT,
                                      *load, *other));
    }
    return all;
}

static Term formula_of(Guesser *guesser, Conditions set)
{
    Case *subject = guesser->subject;
    Term on_inputs = guesser->terms->truth, on_contents = guesser->terms->truth;
    VEC_EACH (condition, set) {
        if (condition_is_on_contents(*condition))
            on_contents = term_and(guesser->terms, on_contents, contents_formula(guesser, *condition));
        else
            on_inputs = term_and(guesser->terms, on_inputs, condition_formula(subject, *condition));
    }
    return term_and(guesser->terms, on_contents,
                    inputs_translate(subject->subject, &subject->declared, &guesser->summary->inputs, on_inputs));
}

/* The first sets are the likeliest, and get the most effort. */
static Answer ask(Guesser *guesser, TermList formulas, Term extra, Model *model)
{
    return solve_with(guesser->subject, formulas, extra, model && guesser->tries <= 2 ? EFFORT_ALGEBRA : EFFORT_SHORT,
                      model);
}

static bool rules_out(Guesser *guesser, Term formula)
{
    VEC_EACH (model, guesser->models)
        if (model_value(*model, formula))
            return false;
    Model *model = ARENA_NEW(guesser->terms->arena, Model);
    guesser->tries++;
    Answer answer = ask(guesser, guesser->doubt->formulas, formula, model);
    if (answer == ANSWER_POSSIBLE)
        VEC_PUSH(guesser->terms->arena, guesser->models, model);
    guesser->tries += answer == ANSWER_UNKNOWN ? 7 : 0;
    return answer == ANSWER_IMPOSSIBLE;
}

bool suffices(Guesser *guesser, Conditions set)
{
    return rules_out(guesser, formula_of(guesser, set));
}

static Term if_possible(Guesser *guesser, Term wish)
{
    return ask(guesser, guesser->lively, wish, nullptr) == ANSWER_IMPOSSIBLE ? guesser->terms->truth : wish;
}

bool may_be_about_flag(const Doubt *doubt)
{
    return doubt->rule == RULE_ASSERTION || (doubt->rule == RULE_BOUNDS && doubt->accesses[0] &&
                                             !(doubt->accesses[0]->offset->traits & (TRAITS_VARYING | TRAIT_DATA)));
}

static void find_liveliness(Guesser *guesser, bool flattens)
{
    Terms *terms = guesser->terms;
    const Summary *summary = guesser->summary;
    Term guard = guesser->doubt->accesses[0] ? guesser->doubt->accesses[0]->event.guard : terms->truth;
    guesser->lively = (TermList){};
    summary_context(summary, guard, nullptr, 0, &guesser->lively);
    guesser->ample = if_possible(guesser, launch_is_ample(guesser->subject, summary, !flattens));
    Term roomy = guesser->ample;
    for (uint32_t i = 0; i < guesser->params.count && !may_be_about_flag(guesser->doubt); i++)
        roomy =
            term_and(terms, roomy, term_lt(terms, terms->one, inputs_get(&summary->inputs, guesser->params.items[i])));
    guesser->ample = if_possible(guesser, roomy) == roomy ? roomy : guesser->ample;
    guesser->busy = if_possible(guesser, term_lt(terms, terms->one, summary_linear_id(summary)));
}

/* Conditions on the arguments must not work by keeping all threads but the first from the place. */
static bool is_lively(Guesser *guesser, Conditions set, Conditions on_arguments)
{
    Terms *terms = guesser->terms;
    return ask(guesser, guesser->lively, term_and(terms, guesser->ample, formula_of(guesser, set)), nullptr) !=
               ANSWER_IMPOSSIBLE &&
           (!on_arguments.count ||
            ask(guesser, guesser->lively, term_and(terms, guesser->busy, formula_of(guesser, on_arguments)), nullptr) !=
                ANSWER_IMPOSSIBLE);
}

Conditions first_sufficient(Guesser *guesser, const Family *family)
{
    Arena *arena = guesser->terms->arena;
    if (!family->extras.count || !family->shapes.count)
        return (Conditions){};
    uint32_t most_tries = guesser->tries + family->tries;
    find_liveliness(guesser, family->flattens);
    VEC_EACH (extra, family->extras) {
        VEC_EACH (shape, family->shapes) {
            for (uint32_t i = 0; i < family->chains.count && guesser->tries < most_tries; i++) {
                Conditions set = conditions_joined(
                    arena, conditions_joined(arena, conditions_joined(arena, family->base, *extra), *shape),
                    family->chains.items[i]);
                if (set.count && suffices(guesser, set) && is_lively(guesser, set, *extra))
                    return minimised(guesser, set);
            }
        }
    }
    return (Conditions){};
}

/* A condition seldom helps with an input that is only compared with values which are not followed. */
static void find_decisive(Arena *arena, const Doubt *doubt, Applications *found)
{
    VEC_EACH (formula, doubt->formulas)
        for (uint32_t i = 0; i < term_conjunct_count(*formula); i++)
            if (formula == doubt->formulas.items || !(term_conjunct(*formula, i)->traits & TRAIT_UNKNOWN))
                term_find_applications(arena, found, term_conjunct(*formula, i));
}

static Conditions guess_for_whole(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Arena *arena = summary->terms->arena;
    Guesser guesser = {.subject = subject, .summary = summary, .doubt = doubt, .terms = summary->terms};
    VEC_EACH (formula, doubt->formulas)
        term_find_applications(arena, &guesser.mentioned, *formula);
    if (guesser.mentioned.found.count > MOST_APPLICATIONS)
        return (Conditions){};
    Applications decisive = {};
    find_decisive(arena, doubt, &decisive);
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(summary->kernel); i++)
        if (is_mentioned(&guesser, i) && term_map_get(&decisive.seen, inputs_get(&summary->inputs, i)) &&
            inputs_get(&summary->inputs, i)->symbol->index == i - INPUT_FIRST_PARAM &&
            inputs_get(&summary->inputs, i)->range.hi > 1)
            VEC_PUSH(arena, guesser.params, i);
    return search_families(&guesser);
}

/* If the values that a race writes are too hard, they are so under any condition, which must keep the threads apart. */
static Doubt without_hard_values(Arena *arena, const Doubt *doubt)
{
    Doubt plain = *doubt;
    plain.formulas = (TermList){};
    VEC_EACH (formula, doubt->formulas)
        if (doubt->model || *formula != doubt->differs)
            VEC_PUSH(arena, plain.formulas, *formula);
    return plain;
}

/* Threads may miss a barrier for several reasons, each with a condition of its own. The next round meets the next. */
Conditions guess_conditions(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Doubt part = without_hard_values(summary->terms->arena, doubt);
    Conditions found = guess_for_whole(subject, summary, &part);
    Term reasons = doubt->formulas.count ? doubt->formulas.items[0] : summary->terms->truth;
    if (found.count || doubt->rule != RULE_DIVERGENCE || reasons->kind != TERM_OR || !doubt->model)
        return found;
    for (uint32_t i = 0; i < reasons->count; i++)
        if (model_value(doubt->model, reasons->args[i]))
            part.formulas.items[0] = reasons->args[i];
    return guess_for_whole(subject, summary, &part);
}
