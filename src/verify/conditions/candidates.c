/* The conditions that are plausible for a doubt, in the order in which to try them. */
#include "verify/conditions/guesser.h"

enum {
    MOST_TRIES = 160,
    FEW_TRIES = 40,
    LARGEST_MULTIPLE = 1024,
    SMALL_BOUND = 64,
    MOST_PAIRED = 8,
    MOST_RELATED = 24
};

static Conditions of_one(Arena *arena, Condition condition)
{
    return (Conditions){arena_copy(arena, &condition, sizeof condition), 1, 1};
}

bool is_mentioned(const Guesser *guesser, uint32_t input)
{
    Term term = inputs_get(&guesser->summary->inputs, input);
    return term_is_free_input(term) && !(term->traits & TRAIT_DATA) && term_map_get(&guesser->mentioned.seen, term);
}

/* What is plausible of any kernel: sizes are positive, and a dimension whose id is never used has one of each. */
static Conditions base_conditions(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    Conditions base = {};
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
    Conditions shape = {};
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

/* Whether the thread's row is a coordinate of the access, and no mere part of a linear id. With no access, whether
 * the kernel has rows. */
static bool indexes_by_row(const Guesser *guesser)
{
    const Summary *summary = guesser->summary;
    const Access *access = guesser->doubt->accesses[0];
    Term row = summary->local_id[1];
    if (term_is_const(row) || !access)
        return !term_is_const(row);
    return term_mentions(access->offset, row) &&
           !term_mentions(access->offset, term_mul(guesser->terms, row, summary->inputs.local_size[0]));
}

static Alternatives group_shapes(Guesser *guesser)
{
    static const uint16_t SHAPES[][3] = {{256, 1, 1}, {32, 8, 1},  {16, 16, 1},  {128, 1, 1}, {64, 1, 1},
                                         {32, 1, 1},  {32, 32, 1}, {1024, 1, 1}, {512, 1, 1}, {32, 4, 1},
                                         {32, 2, 1},  {8, 8, 1},   {16, 4, 1},   {16, 8, 1},  {64, 4, 1},
                                         {32, 16, 1}, {4, 4, 4},   {64, 2, 1},   {16, 1, 1},  {8, 1, 1}};
    Arena *arena = guesser->terms->arena;
    Alternatives shapes = {};
    VEC_PUSH(arena, shapes, (Conditions){});
    bool rows_first = indexes_by_row(guesser);
    for (int pass = 0; pass < 2; pass++)
        for (size_t s = 0; s < COUNT_OF(SHAPES); s++)
            if ((rows_first && SHAPES[s][1] == 1) == pass)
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

Term is_multiple_of(Terms *terms, Term number, Term of)
{
    return term_is_zero(terms, term_mod(terms, number, of));
}

static void add_whole_groups(const Guesser *guesser, Alternatives *extras, Term param, Term size)
{
    add_relation(guesser, extras, is_multiple_of(guesser->terms, param, size),
                 arena_printf(guesser->terms->arena, "%s %% %s == 0", param->symbol->name, size->symbol->name));
}

/* Threads that leave by a bound leave as a whole row if every size is a number of rows. */
static void add_all_whole_rows(const Guesser *guesser, Alternatives *extras)
{
    const Inputs *declared = &guesser->subject->declared;
    Alternatives each = {};
    Conditions all = {};
    for (uint32_t i = 0; i < guesser->params.count && is_mentioned(guesser, INPUT_LOCAL_SIZE); i++)
        add_whole_groups(guesser, &each, inputs_get(declared, guesser->params.items[i]), declared->local_size[0]);
    VEC_EACH (one, each)
        all = conditions_joined(guesser->terms->arena, all, *one);
    if (all.count > 1 && all.count <= MOST_PAIRED)
        VEC_PUSH(guesser->terms->arena, *extras, all);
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
        add_relation(guesser, extras, term_le(terms, local, x), nullptr);
        if (!term_is_const(local)) {
            add_whole_groups(guesser, extras, x, local);
            add_relation(guesser, extras, term_eq(terms, x, local), nullptr);
        }
        add_relation(guesser, extras, term_le(terms, global, x), nullptr);
        /* A loop that strides by the grid may be meant to run once. */
        Term all = term_mul(terms, inputs_threads(terms, declared), declared->num_groups[d]);
        uint32_t first = extras->count;
        for (Wide each = 2;
             each >= 1 && guesser->doubt->rule == RULE_RACE && (guesser->doubt->formulas.items[0]->traits & TRAIT_LOOP);
             each--)
            add_relation(guesser, extras, term_le(terms, x, term_scale(terms, all, each)), nullptr);
        for (uint32_t i = first; i < extras->count; i++)
            extras->items[i].items[0].limits_trips = true;
    }
}

static void add_contents(Guesser *guesser, Alternatives *extras)
{
    Arena *arena = guesser->terms->arena;
    Conditions each[2] = {{}, {}};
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

/* An assertion or a bound on loaded values shows what they are meant to be: below a param, or near some that pass. */
static void add_meant_contents(Guesser *guesser, Alternatives *extras)
{
    Terms *terms = guesser->terms;
    const Doubt *doubt = guesser->doubt;
    Applications tested = {};
    Conditions near = {};
    Model model;
    term_find_applications(terms->arena, &tested, doubt->formulas.items[0]);
    bool passes = solve_with(guesser->subject, (TermList){}, term_not(terms, doubt->formulas.items[0]), EFFORT_GLANCE,
                             &model) == ANSWER_POSSIBLE;
    VEC_EACH (load, tested.found) {
        Condition least = {.kind = CONDITION_CONTENTS_AT_LEAST, .index = (*load)->symbol->index};
        bool is_new =
            (*load)->symbol->role == ROLE_CONTENT && !guesser->summary->kernel->objects.items[least.index].initial;
        VEC_EACH (known, near)
            is_new &= known->index != least.index;
        if (!is_new)
            continue;
        VEC_EACH (param, guesser->params) {
            Condition below = {
                .kind = CONDITION_CONTENTS_BELOW, .index = least.index, .value = *param - INPUT_FIRST_PARAM};
            if (term_map_get(&tested.seen, inputs_get(&guesser->summary->inputs, *param)))
                VEC_PUSH(terms->arena, *extras,
                         conditions_joined(terms->arena, of_one(terms->arena, least), of_one(terms->arena, below)));
        }
        least.value = passes ? model_value(&model, *load) : 0;
        VEC_PUSH(terms->arena, near, least);
        VEC_PUSH(terms->arena, near,
                 (Condition){.kind = CONDITION_CONTENTS_AT_MOST, .index = least.index, .value = least.value});
    }
    if (near.count && passes)
        VEC_PUSH(terms->arena, *extras, near);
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
                     : nullptr;
    VEC_EACH (known, *found)
        fits = known->items[0].formula == fits ? nullptr : fits;
    if (fits)
        add_relation(guesser, found, fits, nullptr);
}

/* Distinct indices keep a scatter's threads apart only if the remainder that chooses among them never starts again. */
static void add_scatter_conditions(Guesser *guesser, Alternatives *extras)
{
    Arena *arena = guesser->terms->arena;
    Alternatives remainders = {};
    uint32_t distinct = extras->count;
    add_contents(guesser, extras);
    if (extras->count > distinct)
        find_remainders(guesser, guesser->doubt->accesses[0]->offset, &remainders);
    VEC_EACH (remainder, remainders) {
        Conditions both = conditions_joined(arena, extras->items[distinct], *remainder);
        VEC_PUSH(arena, *extras, both);
    }
}

static Conditions all_multiples(const Guesser *guesser)
{
    Conditions multiples = {};
    VEC_EACH (param, guesser->params)
        VEC_PUSH(guesser->terms->arena, multiples,
                 (Condition){.kind = CONDITION_MULTIPLE, .index = *param, .value = LARGEST_MULTIPLE});
    return multiples;
}

/* Where rows have a constant width, as in `x + 1024 * y`, the grid is meant to be no wider. */
static void add_grid_widths(const Guesser *guesser, Alternatives *extras)
{
    Terms *terms = guesser->terms;
    const Inputs *declared = &guesser->subject->declared;
    Term offset = guesser->doubt->accesses[0]->offset;
    for (uint32_t d = 0; d < 3; d++) {
        Term step = term_divide(terms, offset, guesser->summary->local_id[d]).quotient;
        Term start = term_mul(terms, guesser->summary->inputs.local_size[d], guesser->summary->group_id[d]);
        if (start->kind != TERM_PRODUCT || !term_mentions(offset, start) || !term_is_const(step) || step->value <= 0)
            continue;
        Wide width = 0;
        for (uint32_t i = 0; i < term_size(offset); i++) {
            Wide times = wide_abs(term_coef(offset, i)) / step->value;
            if ((term_monomial(offset, i)->traits & TRAITS_VARYING) && times > SMALL_BOUND && (!width || times < width))
                width = times;
        }
        if (width)
            add_relation(guesser, extras,
                         term_le(terms, term_mul(terms, declared->local_size[d], declared->num_groups[d]),
                                 term_const(terms, width)),
                         nullptr);
    }
}

static void add_orders(const Guesser *guesser, Alternatives *extras, InputNumbers params)
{
    const Inputs *declared = &guesser->subject->declared;
    uint32_t paired = params.count < MOST_PAIRED ? params.count : MOST_PAIRED;
    for (uint32_t i = 0; i < paired * paired; i++)
        add_relation(guesser, extras,
                     term_le(guesser->terms, inputs_get(declared, params.items[i % paired]),
                             inputs_get(declared, params.items[i / paired])),
                     nullptr);
}

static void add_small_bounds(const Guesser *guesser, Alternatives *extras, InputNumbers params)
{
    Arena *arena = guesser->terms->arena;
    for (Wide bound = SMALL_BOUND; bound >= (may_be_about_flag(guesser->doubt) ? 1 : 2); bound /= 4)
        VEC_EACH (param, params)
            VEC_PUSH(arena, *extras,
                     of_one(arena, (Condition){.kind = CONDITION_AT_MOST, .index = *param, .value = bound}));
}

/* Among many params, the tries run out before the turn of those that an index out of bounds is made of. */
static Alternatives index_conditions(const Guesser *guesser)
{
    Alternatives extras = {};
    InputNumbers params = {};
    VEC_EACH (param, guesser->params)
        if (guesser->doubt->rule == RULE_BOUNDS && guesser->doubt->accesses[0] &&
            term_mentions(guesser->doubt->accesses[0]->offset, inputs_get(&guesser->summary->inputs, *param)))
            VEC_PUSH(guesser->terms->arena, params, *param);
    add_orders(guesser, &extras, params);
    add_small_bounds(guesser, &extras, params);
    return extras;
}

/* The likeliest and least confining come first. */
static Alternatives extra_conditions(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    Alternatives extras = {};
    Conditions multiples = all_multiples(guesser), powers = {};
    bool contents_first = is_scatter(guesser->doubt);
    if (contents_first)
        add_scatter_conditions(guesser, &extras);
    VEC_PUSH(arena, extras, (Conditions){});
    if (guesser->doubt->rule == RULE_RACE && guesser->doubt->accesses[0])
        add_grid_widths(guesser, &extras);
    VEC_EACH (param, guesser->params)
        VEC_PUSH(arena, powers, (Condition){.kind = CONDITION_POWER_OF_TWO, .index = *param});
    bool has_free_group = !term_is_const(inputs_threads(guesser->terms, &guesser->summary->inputs));
    bool is_about_size = guesser->doubt->rule == RULE_BOUNDS || guesser->doubt->rule == RULE_ASSERTION;
    bool relations_first = is_about_size || guesser->doubt->rule == RULE_DIVERGENCE;
    bool multiples_first = !has_free_group && !is_about_size;
    if (multiples.count && multiples_first)
        VEC_PUSH(arena, extras, multiples);
    if (is_about_size && guesser->doubt->formulas.count && (guesser->doubt->formulas.items[0]->traits & TRAIT_DATA))
        add_meant_contents(guesser, &extras);
    if (guesser->doubt->rule == RULE_DIVERGENCE)
        add_all_whole_rows(guesser, &extras);
    uint32_t paired = guesser->params.count < MOST_PAIRED ? guesser->params.count : MOST_PAIRED;
    for (uint32_t i = 0; i < paired && relations_first; i++)
        add_relations(guesser, &extras, guesser->params.items[i]);
    if (multiples.count && !multiples_first)
        VEC_PUSH(arena, extras, multiples);
    if (!contents_first)
        add_contents(guesser, &extras);
    for (uint32_t i = 0; i < paired && !relations_first; i++)
        add_relations(guesser, &extras, guesser->params.items[i]);
    add_orders(guesser, &extras, guesser->params);
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(guesser->summary->kernel); i++) {
        Term flag = inputs_get(&guesser->subject->declared, i);
        for (int is_set = 1; is_mentioned(guesser, i) && flag->range.lo == 0 && flag->range.hi == 1 && is_set >= 0;
             is_set--)
            add_relation(guesser, &extras, term_eq(guesser->terms, flag, term_const(guesser->terms, is_set)),
                         arena_printf(arena, "%s is %s", flag->symbol->name, is_set ? "true" : "false"));
    }
    VEC_EACH (power, powers)
        VEC_PUSH(arena, extras, of_one(arena, *power));
    add_small_bounds(guesser, &extras, guesser->params);
    for (uint32_t d = 0; d < 3; d++)
        if (is_mentioned(guesser, INPUT_NUM_GROUPS + d))
            VEC_PUSH(arena, extras,
                     of_one(arena, (Condition){.kind = CONDITION_AT_MOST, .index = INPUT_NUM_GROUPS + d, .value = 2}));
    return extras;
}

/* One group in one dimension of a grid that has several. */
static Alternatives flat_grids(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    Alternatives grids = {};

    for (uint32_t d = 1; d <= 3 && guesser->doubt->rule == RULE_RACE; d++)
        if (is_mentioned(guesser, INPUT_NUM_GROUPS + d % 3))
            VEC_PUSH(
                arena, grids,
                of_one(arena, (Condition){.kind = CONDITION_AT_MOST, .index = INPUT_NUM_GROUPS + d % 3, .value = 1}));
    return grids;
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

Conditions search_families(Guesser *guesser)
{
    Arena *arena = guesser->terms->arena;
    const Doubt *doubt = guesser->doubt;
    Alternatives none = {&(Conditions){}, 1, 1}, chains = {}, multiples = {}, contents = {}, columns = {};
    if (doubt->rule == RULE_RACE && !doubt->gap &&
        !guesser->summary->inputs.contents[doubt->accesses[0]->object].strides)
        chains = stride_conditions(guesser->subject, guesser->summary, doubt->accesses);
    if (chains.count && has_derived_grid(guesser->summary))
        VEC_PUSH(arena, multiples, all_multiples(guesser));
    VEC_PUSH(arena, chains, (Conditions){});
    if (is_scatter(doubt))
        add_contents(guesser, &contents);
    /* Threads that part by their column all agree if there is but one, which is no help to anybody. */
    if (doubt->rule != RULE_DIVERGENCE)
        add_shape(guesser, &columns, (const uint16_t[]){1, 64, 1});
    Alternatives shapes = group_shapes(guesser);
    Conditions base = base_conditions(guesser),
               scattered = contents.count ? conditions_joined(arena, base, contents.items[0]) : base;
    const Family families[] = {
        {base, multiples, none, none, FEW_TRIES, false},
        {base, extra_conditions(guesser), shapes, chains, MOST_TRIES, false},
        {base, index_conditions(guesser), none, none, FEW_TRIES, false},
        {base, none, columns, chains, FEW_TRIES, false},
        {scattered, flat_grids(guesser), shapes, chains, FEW_TRIES, true},
    };
    Conditions found = {};
    for (size_t i = 0; i < COUNT_OF(families) && !found.count; i++)
        found = first_sufficient(guesser, &families[i]);
    return found;
}
