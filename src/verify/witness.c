/* From a model to an input, and from a run to findings. */
#include "verify/case.h"

#include <string.h>

#include "prove/divide.h"

enum {
    RUN_ALLOWANCE = 10 * 1000 * 1000,
    EXACT_RUN_ALLOWANCE = 100 * 1000 * 1000,

    MOST_UNCONFIRMED = 3,
    PATIENCE = 1000 * 1000,
    MOST_WAITED_FOR = 256,
    MOST_ORDINARY = 1 << 14
};

static uint64_t bits_of(Wide value, unsigned bits)
{
    return (uint64_t)wide_mod(value, WIDE_BIT(bits));
}

static uint64_t float_one(Type type)
{
    static const uint64_t ONES[] = {
        [TYPE_F16] = 0x3c00, [TYPE_BF16] = 0x3f80, [TYPE_F32] = 0x3f800000, [TYPE_F64] = UINT64_C(0x3ff0000000000000)};
    return ONES[type];
}

/* Inputs that the model leaves open get 1, which divides, counts and scales without surprises. */
static void complete_model(const Case *subject, const Summary *summary, Model *model)
{
    const Kernel *kernel = subject->subject.kernel;
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        Term param = summary->inputs.params[i];
        Type type = kernel->params.items[i].type;
        if (param->kind == TERM_APPLY)
            model_bind(model, param,
                       wide_max(param->range.lo, wide_min(type_is_float(type) ? float_one(type) : 1, param->range.hi)));
    }
}

/* A model may give one place a value for each phase. The last is the one that a run starts with. */
static void set_patch(Arena *arena, Input *input, Patch patch)
{
    VEC_EACH (known, input->patches) {
        if (known->object == patch.object && known->offset == patch.offset && known->bytes == patch.bytes) {
            *known = patch;
            return;
        }
    }
    VEC_PUSH(arena, input->patches, patch);
}

void set_reciprocals(const Summary *summary, uint64_t *params)
{
    VEC_EACH (inst, summary->kernel->insts) {
        FastDivision fast = find_fast_division(summary->kernel, inst);
        if (!fast.has_divisor || !params[fast.divisor] || term_is_const(summary->inputs.params[fast.multiplier]))
            continue;
        uint64_t divisor = params[fast.divisor], shift = 0;
        while (UINT64_C(1) << shift < divisor)
            shift++;
        params[fast.shift] = shift;
        params[fast.multiplier] = (uint32_t)((((UINT64_C(1) << shift) - divisor) << 32) / divisor + 1);
    }
}

Input input_from_model(Case *subject, const Summary *summary, Model *model)
{
    const Kernel *kernel = subject->subject.kernel;
    const Inputs *inputs = &summary->inputs;
    Input input = {
        .launch = {.work_dim = (uint32_t)model_value(model, inputs->work_dim), .warp_size = inputs->warp_size},
        .params = ARENA_ARRAY(subject->arena, uint64_t, kernel->params.count),
        .object_bytes = arena_copy(subject->arena, inputs->object_bytes, kernel->objects.count * sizeof(uint64_t))};
    complete_model(subject, summary, model);
    for (int d = 0; d < 3; d++) {
        input.launch.local_size[d] = (uint64_t)model_value(model, inputs->local_size[d]);
        input.launch.num_groups[d] = (uint64_t)model_value(model, inputs->num_groups[d]);
        input.launch.global_offset[d] = summary->problem->global_offset[d];
    }
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        Wide value = model_value(model, inputs->params[i]);
        Type type = kernel->params.items[i].type;
        input.params[i] = type == TYPE_PTR ? value != 0 : bits_of(value, type_bits(type));
    }
    if (inputs->divides_fast)
        set_reciprocals(summary, input.params);
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (summary->object_bytes[id])
            input.object_bytes[id] = (uint64_t)wide_min(model_value(model, summary->object_bytes[id]), INT64_MAX);
    VEC_EACH (binding, model->bindings) {
        const Symbol *symbol = binding->point->symbol;
        bool is_memory = symbol->role == ROLE_CONTENT || (symbol->role == ROLE_LATER_CONTENT &&
                                                          kernel->objects.items[symbol->index].space == SPACE_GLOBAL);
        if (is_memory && symbol->bytes && !kernel->objects.items[symbol->index].initial)
            set_patch(subject->arena, &input,
                      (Patch){symbol->index, (int64_t)binding->point->args[0]->value, symbol->bytes,
                              bits_of(binding->value, 8 * symbol->bytes)});
        if (symbol->role == ROLE_CHOICE && kernel->insts.items[symbol->index].op == OP_ANY)
            VEC_PUSH(
                subject->arena, input.choices,
                (Choice){symbol->index, bits_of(binding->value, type_bits(kernel->insts.items[symbol->index].type))});
    }
    return input;
}

static Answer solve(Case *subject, TermList formulas, Term extra, Effort effort, Model *model)
{
    Terms *terms = subject->subject.terms;
    formulas.capacity = formulas.count;
    VEC_PUSH(terms->arena, formulas, extra);
    *model = (Model){.terms = terms, .arena = terms->arena};
    return decide(subject->subject.deciders, &(Query){terms, formulas, model, false}, effort);
}

typedef struct {
    Case *subject;
    TermList facts, inputs, wishes;
    Term granted;
    Model *model; /* meets what is granted, if `has_model` */
    bool has_model;
} Wishing;

static bool grant(Wishing *wishing, Term wish)
{
    Model model;
    wish = term_and(wishing->subject->subject.terms, wishing->granted, wish);
    if (solve(wishing->subject, wishing->facts, wish, EFFORT_GLANCE, &model) != ANSWER_POSSIBLE)
        return false;
    wishing->granted = wish;
    wishing->has_model = true;
    *wishing->model = model;
    return true;
}

/* Grants those in [first, end) together, or else some of each half. One that cannot be met may be exceeded. */
static void grant_some(Wishing *wishing, uint32_t first, uint32_t end)
{
    Terms *terms = wishing->subject->subject.terms;
    Term all = terms->truth;
    for (uint32_t i = first; i < end; i++)
        all = term_and(terms, all, term_eq(terms, wishing->inputs.items[i], wishing->wishes.items[i]));
    if (first == end || grant(wishing, all))
        return;
    if (end - first == 1) {
        grant(wishing, term_le(terms, wishing->wishes.items[first], wishing->inputs.items[first]));
        return;
    }
    grant_some(wishing, first, (first + end) / 2);
    grant_some(wishing, (first + end) / 2, end);
}

Answer find_model(Case *subject, const Summary *summary, Term wanted, const Term *wishes, Model *model)
{
    Terms *terms = subject->subject.terms;
    Wishing wishing = {.subject = subject, .granted = terms->truth, .model = model};
    Applications tied = {0};
    uint32_t count = wishes ? inputs_count(subject->subject.kernel) : 0;
    summary_context(summary, wanted, NULL, 0, &wishing.facts);
    for (uint32_t i = 0; count && i < wishing.facts.count; i++)
        term_find_applications(terms->arena, &tied, wishing.facts.items[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (wishes[i] && term_map_get(&tied.seen, inputs_get(&summary->inputs, i))) {
            VEC_PUSH(terms->arena, wishing.inputs, inputs_get(&summary->inputs, i));
            VEC_PUSH(terms->arena, wishing.wishes, wishes[i]);
        }
    }
    grant_some(&wishing, 0, wishing.inputs.count);
    Answer answer =
        wishing.has_model ? ANSWER_POSSIBLE : solve(subject, wishing.facts, terms->truth, EFFORT_ALL, model);
    for (uint32_t i = 0; i < count && answer == ANSWER_POSSIBLE; i++)
        if (wishes[i] && !term_map_get(&tied.seen, inputs_get(&summary->inputs, i)))
            model_bind(model, inputs_get(&summary->inputs, i), wishes[i]->value);
    return answer;
}

Run run_input(Case *subject, const Input *input, unsigned rules, uint64_t allowance)
{
    RunOptions options = {
        .semantics = subject->subject.problem->semantics, .patience = PATIENCE, .want_coincidences = true};
    options.semantics.rules = rules;
    options.budget = subject->run_budget < allowance ? subject->run_budget : allowance;
    if (!options.budget || deciders_timed_out(subject->subject.deciders))
        return (Run){.end = RUN_GAVE_UP};
    Run run = emulate(subject->arena, subject->subject.kernel, input, &options);
    subject->run_budget -= run.work < subject->run_budget ? run.work : subject->run_budget;
    subject->outcome->work.replays++;
    if (subject->subject.problem->contents.count && (run.faults.count || run.coincidences.count) &&
        !run_respects_contents(subject, input, options))
        return (Run){.end = RUN_EXCLUDED};
    if (run.end == RUN_GAVE_UP)
        subject->run_failure = run.reason;
    return run;
}

static bool same_place(const Kernel *kernel, ValueId a, ValueId b)
{
    const Loc *x = &kernel->locs.items[kernel->insts.items[a].loc],
              *y = &kernel->locs.items[kernel->insts.items[b].loc];
    return x->line == y->line && x->column == y->column && strcmp(x->file, y->file) == 0;
}

static bool same_cause(const Kernel *kernel, const Fault *a, const Fault *b)
{
    if (a->rule != b->rule || a->has_object != b->has_object || (a->has_object && a->object != b->object))
        return false;
    if (a->rule != RULE_RACE)
        return same_place(kernel, a->parties[0].inst, b->parties[0].inst);
    for (int flip = 0; flip < 2; flip++)
        if (same_place(kernel, a->parties[0].inst, b->parties[flip].inst) &&
            same_place(kernel, a->parties[1].inst, b->parties[!flip].inst))
            return true;
    return false;
}

static bool is_recorded(const Case *subject, const Fault *fault)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (same_cause(subject->subject.kernel, &finding->fault, fault))
            return true;
    return false;
}

bool record_faults(Case *subject, const Input *input, const Run *run)
{
    VEC_EACH (fault, run->faults)
        if (!is_recorded(subject, fault))
            VEC_PUSH(subject->arena, subject->outcome->findings, (Finding){*fault, true, *input});
    return run->faults.count;
}

/* Whether a group may wait for others, or count them, before it gets to the fault. */
static bool hands_off(const Summary *summary)
{
    VEC_EACH (access, summary->accesses)
        if (access->touch == TOUCH_ATOMIC && summary->kernel->objects.items[access->object].space == SPACE_GLOBAL &&
            summary_mentions(summary, access->result))
            return true;
    return summary->fences.count;
}

static void choose_groups(Case *subject, const Summary *summary, const Doubt *doubt, Model *model, Input *input,
                          size_t attempt)
{
    bool reversed = attempt % 2;
    Thread own = {0}, other = {0};
    for (int d = 0; d < 3; d++) {
        own.group[d] = (uint64_t)model_value(model, summary->group_id[d]);
        other.group[d] = (uint64_t)model_value(model, doubt->other_group[d]);
    }
    VEC_EACH (meeting, summary->meetings)
        if (meeting->scope == SCOPE_DEVICE)
            return;
    const uint64_t *counts = input->launch.num_groups;
    Wide total = attempt && hands_off(summary) ? (Wide)counts[0] * counts[1] * counts[2] : 0;
    input->groups = (__typeof__(input->groups)){0};
    for (uint64_t i = 0; total <= MOST_WAITED_FOR && i < total; i++) {
        Thread third = {.group = {i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1]}};
        if (memcmp(&third, &own, sizeof own) != 0 && memcmp(&third, &other, sizeof own) != 0)
            VEC_PUSH(subject->arena, input->groups, third);
    }
    VEC_PUSH(subject->arena, input->groups, reversed ? other : own);
    if (memcmp(&own, &other, sizeof own) != 0)
        VEC_PUSH(subject->arena, input->groups, reversed ? own : other);
}

bool run_collides(const Run *run, const ObjectId *object)
{
    VEC_EACH (pair, run->coincidences)
        if (object && pair->has_object && pair->object == *object)
            return true;
    return run->faults.count;
}

/* Gives the params that a doubt leaves open different values, so that two threads compute different ones. */
static void vary_open_params(const Summary *summary, const Doubt *doubt, Input *input)
{
    Applications tied = {0};
    VEC_EACH (formula, doubt->formulas)
        term_find_applications(summary->terms->arena, &tied, *formula);
    for (uint32_t i = 0; i < summary->kernel->params.count; i++) {
        Term param = summary->inputs.params[i];
        Wide value = 3 + i % 16;
        if (term_is_free_input(param) && !(param->traits & TRAIT_DATA) && !term_map_get(&tied.seen, param) &&
            param->symbol->index == i && range_within((Range){value, value}, param->range))
            input->params[i] = (uint64_t)value;
    }
    if (summary->inputs.divides_fast)
        set_reciprocals(summary, input->params);
}

/* Where the groups are too many to run, the two of a doubt take the last tickets of a counter that starts high. */
static void advance_counters(Case *subject, const Summary *summary, Model *model, Input *input)
{
    if (launch_product(input->launch.num_groups) <= MOST_WAITED_FOR)
        return;
    VEC_EACH (binding, model->bindings) {
        const Symbol *symbol = binding->point->symbol;
        const Access *counter = symbol->role == ROLE_TICKET ? &summary->accesses.items[symbol->index] : NULL;
        if (counter && binding->value > 0 && !(counter->offset->traits & TRAITS_VARYING) &&
            summary->kernel->objects.items[counter->object].space == SPACE_GLOBAL &&
            !contents_rule_is_on_values(summary->inputs.contents[counter->object]))
            set_patch(subject->arena, input,
                      (Patch){counter->object, (int64_t)model_value(model, counter->offset), symbol->bytes,
                              bits_of(binding->value - 1, 8 * symbol->bytes)});
    }
}

/* Memory that the model does not fix decides whether values differ, and which way tests of floats go. */
static bool replay(Case *subject, const Summary *summary, const Doubt *doubt, Model *model, bool record)
{
    static const Fill FILLS[] = {FILL_COUNTING, FILL_SMALL, FILL_ZERO, FILL_RANDOM};
    Input input = input_from_model(subject, summary, model);
    advance_counters(subject, summary, model, &input);

    unsigned rules = summary->problem->semantics.rules & ~RULE_BIT(RULE_UNINIT);
    /* A model of values that are all followed is a real run, however long. */
    bool is_exact = !(term_all(summary->terms, doubt->formulas.items, doubt->formulas.count)->traits & TRAIT_UNKNOWN);
    /* Without params there is little else to spend the budget on. */
    uint64_t allowance = is_exact || !subject->subject.kernel->params.count ? EXACT_RUN_ALLOWANCE : RUN_ALLOWANCE;
    const ObjectId *contested = doubt->accesses[1] ? &doubt->accesses[1]->object : NULL;
    for (size_t i = 0; i < COUNT_OF(FILLS); i++) {
        input.fill = FILLS[i];
        input.seed = i;
        choose_groups(subject, summary, doubt, model, &input, i);
        Run run = run_input(subject, &input, rules, allowance);
        if (record ? record_faults(subject, &input, &run) : run_collides(&run, contested))
            return true;
        if (run.end == RUN_GAVE_UP)
            return false;
        if (record && i == 1 && run.coincidences.count)
            vary_open_params(summary, doubt, &input);
    }
    if (is_exact || !record || !input.patches.count)
        return false;
    /* The model's contents may suit only values that it made up. Its scalars are still worth a run. */
    input.patches.count = 0;
    input.fill = FILL_COUNTING;
    choose_groups(subject, summary, doubt, model, &input, 0);
    Run run = run_input(subject, &input, rules, RUN_ALLOWANCE);
    return record_faults(subject, &input, &run);
}

/* Inputs that a reader would find ordinary: small positive scalars, and perhaps a whole warp and several groups. */
static Term ordinary_inputs(const Case *subject, const Summary *summary, bool launch_too)
{
    Terms *terms = subject->subject.terms;
    Term ordinary = terms->truth;
    for (uint32_t i = 0; i < inputs_count(subject->subject.kernel); i++) {
        Term input = inputs_get(&summary->inputs, i), wish = terms->truth;
        if (!term_is_free_input(input) || (input->traits & TRAIT_DATA))
            continue;
        if (i >= INPUT_FIRST_PARAM)
            wish = term_in(terms, input, (Range){1, MOST_ORDINARY});
        else if (i == INPUT_LOCAL_SIZE && launch_too)
            wish = term_and(terms, term_is_zero(terms, term_mod_by(terms, input, 32)),
                            term_in(terms, input, (Range){1, 1024}));
        if (wish != terms->falsity)
            ordinary = term_and(terms, ordinary, wish);
    }
    return ordinary;
}

/* Integers from memory that an address depends on, as an application would have them. */
static Term ordinary_contents(const Summary *summary, const Doubt *doubt)
{
    Terms *terms = summary->terms;
    Applications mentioned = {0};
    Term ordinary = terms->truth;
    term_find_applications(terms->arena, &mentioned,
                           doubt->rule == RULE_RACE ? doubt->formulas.items[0] : terms->truth);
    VEC_EACH (load, mentioned.found)
        if ((*load)->symbol->role == ROLE_CONTENT || (*load)->symbol->role == ROLE_LATER_CONTENT)
            ordinary = term_and(terms, ordinary, term_in(terms, *load, (Range){0, MOST_ORDINARY}));
    return ordinary;
}

/* A run shows nothing past a division by 0, and a model likes that value. */
static Term nonzero_params(const Summary *summary)
{
    Term all = summary->terms->truth;
    for (uint32_t i = 0; i < summary->kernel->params.count; i++) {
        Term param = summary->inputs.params[i];
        if (term_is_free_input(param) && !(param->traits & TRAIT_DATA) && param->range.hi > 1)
            all = term_and(summary->terms, all, term_ne(summary->terms, param, summary->terms->zero));
    }
    return all;
}

static bool confirm_doubt(Case *subject, const Summary *summary, const Doubt *doubt)
{
    Terms *terms = subject->subject.terms;
    Fault suspected = {.rule = doubt->rule,
                       .parties = {{.inst = doubt->insts[0]}, {.inst = doubt->insts[1]}},
                       .has_object = doubt->accesses[0],
                       .object = doubt->accesses[0] ? doubt->accesses[0]->object : 0};
    if (!doubt->gap && is_recorded(subject, &suspected))
        return true;
    Term tried = terms->truth;
    for (int launch_too = 1; launch_too >= 0 && doubt->model; launch_too--) {
        Term ordinary = term_and(terms, ordinary_inputs(subject, summary, launch_too),
                                 launch_too ? ordinary_contents(summary, doubt) : terms->truth);
        Model model;
        if (ordinary != tried && ordinary != terms->truth &&
            solve(subject, doubt->formulas, ordinary, launch_too ? EFFORT_GLANCE : EFFORT_SHORT, &model) ==
                ANSWER_POSSIBLE &&
            replay(subject, summary, doubt, &model, true))
            return true;
        tried = ordinary;
    }
    if (!doubt->model || replay(subject, summary, doubt, doubt->model, true))
        return doubt->model;
    Model model;
    Term nonzero = nonzero_params(summary), groups = summary->inputs.num_groups[0];
    if (!model_value(doubt->model, nonzero) &&
        solve(subject, doubt->formulas, nonzero, EFFORT_SHORT, &model) == ANSWER_POSSIBLE &&
        replay(subject, summary, doubt, &model, true))
        return true;
    if (!subject->run_failure || term_is_const(groups) || subject->has_widened)
        return false;
    /* The work of a grid-stride loop may be too much for a few groups, and little for each of many. */
    subject->has_widened = true;
    subject->run_budget += RUN_BUDGET / 2;
    for (Wide least = MOST_ORDINARY; least <= WIDE_BIT(28); least *= MOST_ORDINARY)
        if (solve(subject, doubt->formulas, term_and(terms, nonzero, term_le(terms, term_const(terms, least), groups)),
                  EFFORT_SHORT, &model) == ANSWER_POSSIBLE &&
            replay(subject, summary, doubt, &model, true))
            return true;
    return false;
}

/* That the launch and the integer params are those of `input`. */
static Term inputs_are(const Summary *summary, const Input *input)
{
    Terms *terms = summary->terms;
    Term fixed = terms->truth;
    for (uint32_t i = 0; i < inputs_count(summary->kernel); i++) {
        Term term = inputs_get(&summary->inputs, i);
        const uint64_t *sizes = i < INPUT_NUM_GROUPS ? input->launch.local_size : input->launch.num_groups;
        Wide value = i < INPUT_FIRST_PARAM ? sizes[i % 3] : input->params[i - INPUT_FIRST_PARAM];
        const Param *param = i < INPUT_FIRST_PARAM ? NULL : &summary->kernel->params.items[i - INPUT_FIRST_PARAM];
        if (param && (param->type == TYPE_PTR || type_is_float(param->type)))
            continue;
        if (param)
            value =
                wide_wrap(value, range_of_bits(type_bits(param->type), param->is_unsigned || param->type == TYPE_I1));
        fixed = term_and(terms, fixed, term_eq(terms, term, term_const(terms, value)));
    }
    return fixed;
}

bool input_is_allowed(Case *subject, const Summary *summary, const Input *input)
{
    for (ObjectId id = 0; id < summary->kernel->objects.count; id++)
        if (contents_rule_is_on_values(summary->inputs.contents[id]) || summary->inputs.contents[id].strides)
            return false;
    Model model;
    return !summary->inputs.divides_fast &&
           find_model(subject, summary, inputs_are(summary, input), NULL, &model) == ANSWER_POSSIBLE;
}

bool fails_on_other_contents(Case *subject, const Obligations *obligations, const Input *input)
{
    const Summary *summary = obligations->summary;
    Term fixed = inputs_are(summary, input);
    uint32_t tries = 0;
    VEC_EACH (doubt, obligations->doubts) {
        Model model;
        Answer answer = doubt->model && tries < 3 ? solve(subject, doubt->formulas, fixed, EFFORT_SHORT, &model)
                                                  : ANSWER_IMPOSSIBLE;
        tries += answer != ANSWER_IMPOSSIBLE;
        if (answer == ANSWER_POSSIBLE && replay(subject, summary, doubt, &model, false))
            return true;
    }
    return false;
}

bool confirm_doubts(Case *subject, const Obligations *obligations)
{
    const Problem *problem = obligations->summary->problem;
    if (problem->only_prove && problem->semantics.rules != RULE_BIT(RULE_ASSERTION))
        return false;
    uint32_t failures = 0;
    VEC_EACH (doubt, obligations->doubts)
        if (doubt->model && failures < MOST_UNCONFIRMED)
            failures += !confirm_doubt(subject, obligations->summary, doubt);
    return subject->outcome->findings.count;
}

bool first_doubt_shows(Case *subject, const Obligations *obligations)
{
    __typeof__(subject->outcome->findings) found = subject->outcome->findings;
    subject->outcome->findings = (__typeof__(found)){0};
    subject->run_budget += RUN_BUDGET / 10;
    bool shows =
        obligations->doubts.items[0].model && confirm_doubt(subject, obligations->summary, obligations->doubts.items);
    subject->outcome->findings = found;
    return shows;
}
