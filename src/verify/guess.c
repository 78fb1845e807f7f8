/* Finds a strong set of plausible conditions that rules one doubt out, and then weakens it.
 * Each failed set leaves a model, and a later set that this model meets is not tried. */
#include "verify/condition.h"

#include <stdlib.h>

enum {
    MOST_TRIES = 160,
    FEW_TRIES = 40,
    LARGEST_MULTIPLE = 1024,
    SMALL_BOUND = 64,
    MOST_PAIRED = 8,
    MOST_APPLICATIONS = 3000,
    MOST_RELATED = 24
};

typedef struct {
    Case *subject;
    const Summary *summary;
    const Doubt *doubt;
    Terms *terms;
    Applications mentioned;
    VEC(uint32_t) params; /* the numbers of the free integer params that the doubt mentions */
    TermList lively;      /* a thread gets to the doubt */
    Term ample, busy;     /* it does so in a launch worth having; a thread past the first does */
    VEC(Model *) models;
    uint32_t tries;
} Guesser;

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

static bool suffices(Guesser *guesser, Conditions set)
{
    return rules_out(guesser, formula_of(guesser, set));
}

static Conditions joined(Arena *arena, Conditions a, Conditions b)
{
    a.capacity = a.count;
    VEC_EACH (condition, b)
        VEC_PUSH(arena, a, *condition);
    return a;
}

static Conditions of_one(Arena *arena, Condition condition)
{
    return (Conditions){arena_copy(arena, &condition, sizeof condition), 1, 1};
}

static bool is_mentioned(const Guesser *guesser, uint32_t input)
{
    Term term = inputs_get(&guesser->summary->inputs, input);
    return term_is_free_input(term) && !(term->traits & TRAIT_DATA) && term_map_get(&guesser->mentioned.seen, term);
}

/* What is plausible of any kernel: sizes are positive, and a dimension whose id is never used has one of each. */
static Conditions base_conditions(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    Conditions base = {0};
    VEC_EACH (param, guesser->params)
        if (inputs_get(&guesser->summary->inputs, *param)->range.lo < 1)
            VEC_PUSH(arena, base, (Condition){.kind = CONDITION_POSITIVE, .index = *param, .value = 1});
    for (uint32_t d = 0; d < 3; d++)
        if (is_mentioned(guesser, INPUT_NUM_GROUPS + d) && !kernel_reads(guesser->summary->kernel, SPECIAL_GROUP_ID, d))
            VEC_PUSH(arena, base, (Condition){.kind = CONDITION_AT_MOST, .index = INPUT_NUM_GROUPS + d, .value = 1});
    return base;
}

/* Adds the shape, unless the inputs cannot have it. */
static void add_shape(Guesser *guesser, Alternatives *shapes, const uint16_t sizes[3])
{
    Arena *arena = guesser->terms->arena;
    Conditions shape = {0};
    for (uint32_t d = 0; d < 3; d++) {
        Term input = guesser->summary->inputs.local_size[d];
        if (is_mentioned(guesser, d) ? sizes[d] < input->range.lo : sizes[d] > 1 && input == guesser->terms->one)
            return;
        Wide size = wide_min(sizes[d], input->range.hi);
        for (ConditionKind kind = CONDITION_AT_LEAST; kind <= CONDITION_MULTIPLE && is_mentioned(guesser, d); kind++)
            if (size > 1 || kind == CONDITION_AT_MOST)
                VEC_PUSH(arena, shape, (Condition){.kind = kind, .index = d, .value = size});
    }
    if (shape.count)
        VEC_PUSH(arena, *shapes, shape);
}

static Alternatives group_shapes(Guesser *guesser)
{
    static const uint16_t SHAPES[][3] = {{256, 1, 1}, {32, 8, 1},  {16, 16, 1},  {128, 1, 1}, {64, 1, 1},
                                         {32, 1, 1},  {32, 32, 1}, {1024, 1, 1}, {512, 1, 1}, {32, 4, 1},
                                         {32, 2, 1},  {8, 8, 1},   {16, 4, 1},   {16, 8, 1},  {64, 4, 1},
                                         {32, 16, 1}, {4, 4, 4},   {64, 2, 1},   {16, 1, 1},  {8, 1, 1}};
    Arena *arena = guesser->terms->arena;
    Alternatives shapes = {0};
    VEC_PUSH(arena, shapes, (Conditions){0});
    for (size_t s = 0; s < COUNT_OF(SHAPES); s++)
        add_shape(guesser, &shapes, SHAPES[s]);
    return shapes;
}

static void add_relation(const Guesser *guesser, Alternatives *extras, Term formula, const char *text)
{
    if (formula != guesser->terms->truth && formula != guesser->terms->falsity)
        VEC_PUSH(
            guesser->terms->arena, *extras,
            of_one(guesser->terms->arena, (Condition){.kind = CONDITION_RELATION, .formula = formula, .text = text}));
}

static Term is_multiple_of(Terms *terms, Term number, Term of)
{
    return term_is_zero(terms, term_mod(terms, number, of));
}

static void add_relations(Guesser *guesser, Alternatives *extras, uint32_t param)
{
    Terms *terms = guesser->terms;
    const Inputs *declared = &guesser->subject->declared;
    Term x = inputs_get(declared, param);
    for (uint32_t d = 0; d < 3; d++) {
        Term local = declared->local_size[d], global = term_mul(terms, local, declared->num_groups[d]);
        if (global == terms->one)
            continue;
        add_relation(guesser, extras, term_le(terms, local, x), NULL);
        if (!term_is_const(local)) {
            add_relation(guesser, extras, is_multiple_of(terms, x, local),
                         arena_printf(terms->arena, "%s %% %s == 0", x->symbol->name, local->symbol->name));
            add_relation(guesser, extras, term_eq(terms, x, local), NULL);
        }
        add_relation(guesser, extras, term_le(terms, global, x), NULL);
        /* A loop that strides by the grid may be meant to run once. */
        Term all = term_mul(terms, inputs_threads(terms, declared), declared->num_groups[d]);
        uint32_t first = extras->count;
        for (Wide each = 2;
             each >= 1 && guesser->doubt->rule == RULE_RACE && (guesser->doubt->formulas.items[0]->traits & TRAIT_LOOP);
             each--)
            add_relation(guesser, extras, term_le(terms, x, term_scale(terms, all, each)), NULL);
        for (uint32_t i = first; i < extras->count; i++)
            extras->items[i].items[0].limits_trips = true;
    }
}

static void add_contents(Guesser *guesser, Alternatives *extras)
{
    Arena *arena = guesser->terms->arena;
    Conditions each[2] = {{0}, {0}};
    VEC_EACH (load, guesser->mentioned.found) {
        const Symbol *symbol = (*load)->symbol;
        bool is_new = symbol->role == ROLE_CONTENT && !guesser->summary->kernel->objects.items[symbol->index].initial;

        VEC_EACH (known, each[1])
            is_new &= known->index != symbol->index;
        if (!is_new)
            continue;
        VEC_PUSH(arena, each[1], (Condition){.kind = CONDITION_CONTENTS_AT_LEAST, .index = symbol->index});
        VEC_PUSH(arena, each[1], (Condition){.kind = CONDITION_CONTENTS_AT_MOST, .index = symbol->index, .value = 7});
        uint32_t loads = 0;
        VEC_EACH (other, guesser->mentioned.found)
            loads += (*other)->symbol == symbol;
        if (symbol->bytes < 4 || loads > MOST_RELATED || guesser->summary->inputs.contents[symbol->index].relations)
            continue;
        for (ConditionKind kind = CONDITION_DISTINCT; kind <= CONDITION_SORTED; kind++)
            VEC_PUSH(arena, *extras, of_one(arena, (Condition){.kind = kind, .index = symbol->index}));
        VEC_PUSH(arena, each[0], (Condition){.kind = CONDITION_DISTINCT, .index = symbol->index});
    }
    for (int i = 0; i < 2; i++)
        if (each[i].count > 1 && (!i || guesser->doubt->rule != RULE_RACE))
            VEC_PUSH(arena, *extras, each[i]);
}

static bool is_scatter(const Doubt *doubt)
{
    return doubt->rule == RULE_RACE && doubt->accesses[0] && (doubt->accesses[0]->offset->traits & TRAIT_DATA);
}

static void find_remainders(const Guesser *guesser, Term term, Alternatives *found)
{
    Terms *terms = guesser->terms;
    if (!(term->traits & TRAIT_NONLINEAR))
        return;
    for (uint32_t i = 0; i < term->count; i++)
        find_remainders(guesser, term->args[i], found);
    if (term->kind != TERM_MOD || (term->args[1]->traits & TRAITS_VARYING) || (term->args[0]->traits & TRAIT_NONLINEAR))
        return;
    Term most =
        summary_bound_in_inputs((Summary *)guesser->summary, guesser->doubt->accesses[0]->event.guard, term->args[0]);
    Term fits = most ? inputs_translate(guesser->subject->subject, &guesser->summary->inputs,
                                        &guesser->subject->declared, term_lt(terms, most, term->args[1]))
                     : NULL;
    VEC_EACH (known, *found)
        fits = known->items[0].formula == fits ? NULL : fits;
    if (fits)
        add_relation(guesser, found, fits, NULL);
}

/* Distinct indices keep a scatter's threads apart only if the remainder that chooses among them never starts again. */
static void add_scatter_conditions(Guesser *guesser, Alternatives *extras)
{
    Arena *arena = guesser->terms->arena;
    Alternatives remainders = {0};
    uint32_t distinct = extras->count;
    add_contents(guesser, extras);
    if (extras->count > distinct)
        find_remainders(guesser, guesser->doubt->accesses[0]->offset, &remainders);
    VEC_EACH (remainder, remainders) {
        Conditions both = joined(arena, extras->items[distinct], *remainder);
        VEC_PUSH(arena, *extras, both);
    }
}

static Conditions all_multiples(const Guesser *guesser)
{
    Conditions multiples = {0};
    VEC_EACH (param, guesser->params)
        VEC_PUSH(guesser->terms->arena, multiples,
                 (Condition){.kind = CONDITION_MULTIPLE, .index = *param, .value = LARGEST_MULTIPLE});
    return multiples;
}

/* The likeliest and least confining come first. */
static Alternatives extra_conditions(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    Alternatives extras = {0};
    Conditions multiples = all_multiples(guesser), powers = {0};
    bool contents_first = is_scatter(guesser->doubt);
    if (contents_first)
        add_scatter_conditions(guesser, &extras);
    VEC_PUSH(arena, extras, (Conditions){0});
    VEC_EACH (param, guesser->params)
        VEC_PUSH(arena, powers, (Condition){.kind = CONDITION_POWER_OF_TWO, .index = *param});
    bool has_free_group = !term_is_const(inputs_threads(guesser->terms, &guesser->summary->inputs));
    bool is_about_size = guesser->doubt->rule == RULE_BOUNDS || guesser->doubt->rule == RULE_ASSERTION;
    bool relations_first = is_about_size || guesser->doubt->rule == RULE_DIVERGENCE;
    bool multiples_first = !has_free_group && !is_about_size;
    if (multiples.count && multiples_first)
        VEC_PUSH(arena, extras, multiples);
    uint32_t paired = guesser->params.count < MOST_PAIRED ? guesser->params.count : MOST_PAIRED;
    for (uint32_t i = 0; i < paired && relations_first; i++)
        add_relations(guesser, &extras, guesser->params.items[i]);
    if (multiples.count && !multiples_first)
        VEC_PUSH(arena, extras, multiples);
    if (!contents_first)
        add_contents(guesser, &extras);
    for (uint32_t i = 0; i < paired && !relations_first; i++)
        add_relations(guesser, &extras, guesser->params.items[i]);
    for (uint32_t i = 0; i < paired * paired; i++)
        add_relation(guesser, &extras,
                     term_le(guesser->terms, inputs_get(&guesser->subject->declared, guesser->params.items[i % paired]),
                             inputs_get(&guesser->subject->declared, guesser->params.items[i / paired])),
                     NULL);
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(guesser->summary->kernel); i++) {
        Term flag = inputs_get(&guesser->subject->declared, i);
        for (int is_set = 1; is_mentioned(guesser, i) && flag->range.lo == 0 && flag->range.hi == 1 && is_set >= 0;
             is_set--)
            add_relation(guesser, &extras, term_eq(guesser->terms, flag, term_const(guesser->terms, is_set)),
                         arena_printf(arena, "%s is %s", flag->symbol->name, is_set ? "true" : "false"));
    }
    VEC_EACH (power, powers)
        VEC_PUSH(arena, extras, of_one(arena, *power));
    for (Wide bound = SMALL_BOUND; bound >= (guesser->doubt->rule == RULE_ASSERTION ? 1 : 2); bound /= 4) {
        VEC_EACH (param, guesser->params)
            VEC_PUSH(arena, extras,
                     of_one(arena, (Condition){.kind = CONDITION_AT_MOST, .index = *param, .value = bound}));
    }
    for (uint32_t d = 0; d < 3; d++)
        if (is_mentioned(guesser, INPUT_NUM_GROUPS + d))
            VEC_PUSH(arena, extras,
                     of_one(arena, (Condition){.kind = CONDITION_AT_MOST, .index = INPUT_NUM_GROUPS + d, .value = 2}));
    return extras;
}

/* Moves a bound as far toward `loosest`, which is known not to do, as it can go. */
static void loosen(Guesser *guesser, Conditions set, Condition *condition, Wide loosest)
{
    Wide good = condition->value, toward = loosest > good ? 1 : -1;
    for (Wide step = 1; wide_abs(loosest - good) > 1; step *= 4) {
        condition->value = good + toward * wide_min(step, wide_abs(loosest - good) / 2);
        if (suffices(guesser, set))
            good = condition->value;
        else
            loosest = condition->value;
    }
    condition->value = good;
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

static Conditions without_needless(Guesser *guesser, Conditions set, bool flatness)
{
    for (uint32_t i = 0; i < set.count;) {
        Conditions without = conditions_without(guesser->terms->arena, set, i, i + 1);
        if (is_flatness(set.items[i]) == flatness && !is_meant_size(guesser, set.items[i]) &&
            suffices(guesser, without))
            set = without;
        else
            i++;
    }
    return set;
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

static Conditions minimised(Guesser *guesser, Conditions set)
{
    VEC_EACH (condition, set)
        if (condition->kind == CONDITION_RELATION)
            prefer_constant_multiple(guesser, set, condition);
    qsort(set.items, set.count, sizeof(Condition), by_kind);
    set = without_needless(guesser, set, false);
    VEC_EACH (condition, set)
        if (!is_flatness(*condition) && !is_meant_size(guesser, *condition))
            weaken(guesser, set, condition);
    return without_needless(guesser, set, true);
}

static Term if_possible(Guesser *guesser, Term wish)
{
    return ask(guesser, guesser->lively, wish, NULL) == ANSWER_IMPOSSIBLE ? guesser->terms->truth : wish;
}

static void find_liveliness(Guesser *guesser, bool flattens)
{
    Terms *terms = guesser->terms;
    const Summary *summary = guesser->summary;
    Term guard = guesser->doubt->accesses[0] ? guesser->doubt->accesses[0]->event.guard : terms->truth;
    guesser->lively = (TermList){0};
    summary_context(summary, guard, NULL, 0, &guesser->lively);
    guesser->ample = if_possible(guesser, launch_is_ample(guesser->subject, summary, !flattens));
    Term roomy = guesser->ample;
    /* An assertion may well say that a param is 0 or 1. */
    for (uint32_t i = 0; i < guesser->params.count && guesser->doubt->rule != RULE_ASSERTION; i++)
        roomy =
            term_and(terms, roomy, term_lt(terms, terms->one, inputs_get(&summary->inputs, guesser->params.items[i])));
    guesser->ample = if_possible(guesser, roomy) == roomy ? roomy : guesser->ample;
    guesser->busy = if_possible(guesser, term_lt(terms, terms->one, summary_linear_id(summary)));
}

/* Conditions on the arguments must not work by keeping all threads but the first from the place. */
static bool is_lively(Guesser *guesser, Conditions set, Conditions on_arguments)
{
    Terms *terms = guesser->terms;
    return ask(guesser, guesser->lively, term_and(terms, guesser->ample, formula_of(guesser, set)), NULL) !=
               ANSWER_IMPOSSIBLE &&
           (!on_arguments.count ||
            ask(guesser, guesser->lively, term_and(terms, guesser->busy, formula_of(guesser, on_arguments)), NULL) !=
                ANSWER_IMPOSSIBLE);
}

/* One group in one dimension of a grid that has several. */
static Alternatives flat_grids(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    Alternatives grids = {0};

    for (uint32_t d = 1; d <= 3 && guesser->doubt->rule == RULE_RACE; d++)
        if (is_mentioned(guesser, INPUT_NUM_GROUPS + d % 3))
            VEC_PUSH(
                arena, grids,
                of_one(arena, (Condition){.kind = CONDITION_AT_MOST, .index = INPUT_NUM_GROUPS + d % 3, .value = 1}));
    return grids;
}

/* The sets that have `base` and one of each list. */
typedef struct {
    Conditions base;
    Alternatives extras, shapes, chains;
    uint32_t tries; /* that it may take */
    bool flattens;  /* a dimension whose group id is read may have one group */
} Family;

static Conditions first_sufficient(Guesser *guesser, const Family *family)
{
    Arena *arena = guesser->terms->arena;
    if (!family->extras.count || !family->shapes.count)
        return (Conditions){0};
    uint32_t most_tries = guesser->tries + family->tries;
    find_liveliness(guesser, family->flattens);
    VEC_EACH (extra, family->extras) {
        VEC_EACH (shape, family->shapes) {
            for (uint32_t i = 0; i < family->chains.count && guesser->tries < most_tries; i++) {
                Conditions set =
                    joined(arena, joined(arena, joined(arena, family->base, *extra), *shape), family->chains.items[i]);
                if (set.count && suffices(guesser, set) && is_lively(guesser, set, *extra))
                    return minimised(guesser, set);
            }
        }
    }
    return (Conditions){0};
}

/* Where the host computes the grid from the arguments, its caller can choose only those. */
static bool has_derived_grid(const Summary *summary)
{
    VEC_EACH (fact, summary->assumptions)
        for (uint32_t d = 0; d < 3; d++)
            if (!term_is_const(summary->inputs.num_groups[d]) && term_mentions(*fact, summary->inputs.num_groups[d]))
                return true;
    return false;
}

/* The more a family confines the launch, the later it comes. */
static Conditions search_families(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    const Doubt *doubt = guesser->doubt;
    Alternatives none = {&(Conditions){0}, 1, 1}, chains = {0}, multiples = {0}, contents = {0}, columns = {0};
    if (doubt->rule == RULE_RACE && !doubt->gap &&
        !guesser->summary->inputs.contents[doubt->accesses[0]->object].strides)
        chains = stride_conditions(guesser->subject, guesser->summary, doubt->accesses);
    if (chains.count && has_derived_grid(guesser->summary))
        VEC_PUSH(arena, multiples, all_multiples(guesser));
    VEC_PUSH(arena, chains, (Conditions){0});
    if (is_scatter(doubt))
        add_contents(guesser, &contents);
    add_shape(guesser, &columns, (const uint16_t[]){1, 64, 1});
    Alternatives shapes = group_shapes(guesser);
    Conditions base = base_conditions(guesser),
               scattered = contents.count ? joined(arena, base, contents.items[0]) : base;
    const Family families[] = {
        {base, multiples, none, none, FEW_TRIES, false},
        {base, extra_conditions(guesser), shapes, chains, MOST_TRIES, false},

        {base, none, columns, chains, FEW_TRIES, false},
        {scattered, flat_grids(guesser), shapes, chains, FEW_TRIES, true},
    };
    Conditions found = {0};
    for (size_t i = 0; i < COUNT_OF(families) && !found.count; i++)
        found = first_sufficient(guesser, &families[i]);
    return found;
}

static Conditions guess_for_whole(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Arena *arena = summary->terms->arena;
    Guesser guesser = {.subject = subject, .summary = summary, .doubt = doubt, .terms = summary->terms};
    VEC_EACH (formula, doubt->formulas)
        term_find_applications(arena, &guesser.mentioned, *formula);
    if (guesser.mentioned.found.count > MOST_APPLICATIONS)
        return (Conditions){0};
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(summary->kernel); i++)
        if (is_mentioned(&guesser, i) && inputs_get(&summary->inputs, i)->symbol->index == i - INPUT_FIRST_PARAM &&
            inputs_get(&summary->inputs, i)->range.hi > 1)
            VEC_PUSH(arena, guesser.params, i);
    return search_families(&guesser);
}

/* Threads may miss a barrier for several reasons, each with a condition of its own. The next round meets the next. */
Conditions guess_conditions(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Conditions found = guess_for_whole(subject, summary, doubt);
    Term reasons = doubt->formulas.count ? doubt->formulas.items[0] : summary->terms->truth;
    if (found.count || doubt->rule != RULE_DIVERGENCE || reasons->kind != TERM_OR || !doubt->model)
        return found;
    Doubt part = *doubt;
    part.formulas.items = (Term *)arena_copy(summary->terms->arena, (const void *)doubt->formulas.items,
                                             doubt->formulas.count * sizeof(Term));
    for (uint32_t i = 0; i < reasons->count; i++)
        if (model_value(doubt->model, reasons->args[i]))
            part.formulas.items[0] = reasons->args[i];
    return guess_for_whole(subject, summary, &part);
}
