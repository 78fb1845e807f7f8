/* Between the prover's models and the emulator's inputs. */
#include "ir/bits.h"
#include "prove/divide.h"
#include "verify/case.h"

static uint64_t bits_of(Wide value, unsigned bits)
{
    return (uint64_t)wide_mod(value, WIDE_BIT(bits));
}

/* Inputs that the model leaves open get 1, which divides, counts and scales without surprises. */
static void complete_model(const Case *subject, const Summary *summary, Model *model)
{
    const Kernel *kernel = subject->subject.kernel;
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        Term param = summary->inputs.params[i];
        Type type = kernel->params.items[i].type;
        if (param->kind == TERM_APPLY)
            model_bind(
                model, param,
                wide_max(param->range.lo, wide_min(type_is_float(type) ? float_bits(type, 1) : 1, param->range.hi)));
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
        .zero_quotients = subject->zero_quotients,
        .object_bytes = arena_copy(subject->arena, inputs->object_bytes, kernel->objects.count * sizeof(uint64_t))};
    complete_model(subject, summary, model);
    for (int d = 0; d < 3; d++) {
        input.launch.local_size[d] = (uint64_t)model_value(model, inputs->local_size[d]);
        input.launch.num_groups[d] = (uint64_t)model_value(model, inputs->num_groups[d]);
        input.launch.global_offset[d] = summary->problem->global_offset[d];
    }
    if (!subject->may_be_null)
        subject->may_be_null = find_nullable_params(summary->terms->arena, kernel, TESTS_CERTAIN);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        Wide value = model_value(model, inputs->params[i]);
        Type type = kernel->params.items[i].type;
        bool may_be_null = subject->may_be_null[i] || term_is_const(inputs->params[i]);
        input.params[i] = type == TYPE_PTR ? value != 0 || !may_be_null : bits_of(value, type_bits(type));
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

Answer solve_with(Case *subject, TermList formulas, Term extra, Effort effort, Model *model)
{
    Terms *terms = subject->subject.terms;
    formulas.capacity = formulas.count;
    VEC_PUSH(terms->arena, formulas, extra);
    if (model)
        *model = (Model){.terms = terms, .arena = terms->arena};
    Term key = term_all(terms, formulas.items, formulas.count);
    if (term_map_get(&subject->refuted, key))
        return ANSWER_IMPOSSIBLE;
    Answer answer = decide(subject->subject.deciders, &(Query){terms, formulas, model, false}, effort);
    if (answer == ANSWER_IMPOSSIBLE)
        term_map_put(terms->arena, &subject->refuted, key, key);
    return answer;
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
    if (solve_with(wishing->subject, wishing->facts, wish, EFFORT_GLANCE, &model) != ANSWER_POSSIBLE)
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
    Wishing wishing = {.subject = subject, .granted = terms->truth, model, false};
    Applications tied = {};
    uint32_t count = wishes ? inputs_count(subject->subject.kernel) : 0;
    summary_context(summary, wanted, nullptr, 0, &wishing.facts);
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
        wishing.has_model ? ANSWER_POSSIBLE : solve_with(subject, wishing.facts, terms->truth, EFFORT_ALL, model);
    for (uint32_t i = 0; i < count && answer == ANSWER_POSSIBLE; i++)
        if (wishes[i] && !term_map_get(&tied.seen, inputs_get(&summary->inputs, i)))
            model_bind(model, inputs_get(&summary->inputs, i), wishes[i]->value);
    return answer;
}

void vary_open_params(const Summary *summary, const Doubt *doubt, bool descending, Input *input)
{
    Applications tied = {};
    VEC_EACH (formula, doubt->formulas)
        term_find_applications(summary->terms->arena, &tied, *formula);
    for (uint32_t i = 0; i < summary->kernel->params.count; i++) {
        Term param = summary->inputs.params[i];
        Wide value = descending ? 18 - i % 16 : 3 + i % 16;
        if (term_is_free_input(param) && !(param->traits & TRAIT_DATA) && !term_map_get(&tied.seen, param) &&
            param->symbol->index == i && range_within((Range){value, value}, param->range))
            input->params[i] = (uint64_t)value;
    }
    if (summary->inputs.divides_fast)
        set_reciprocals(summary, input->params);
}

void start_counters(Case *subject, const Summary *summary, Model *model, bool advanced, Input *input)
{
    for (uint32_t i = 0; i < model->bindings.count; i++) { /* evaluation may add to them */
        const Binding *binding = &model->bindings.items[i];
        const Symbol *symbol = binding->point->symbol;
        const Access *counter = symbol->role == ROLE_TICKET ? &summary->accesses.items[symbol->index] : nullptr;
        if (counter && binding->value > 0 && !(counter->offset->traits & TRAITS_VARYING) &&
            summary->kernel->objects.items[counter->object].space == SPACE_GLOBAL &&
            !contents_rule_is_on_values(summary->inputs.contents[counter->object]))
            set_patch(
                subject->arena, input,
                (Patch){counter->object, (int64_t)model_value(model, counter->offset), symbol->bytes,
                        bits_of(advanced ? binding->value - 1 : model_value(model, counter->data), 8 * symbol->bytes)});
    }
}

Term inputs_are(const Summary *summary, const Input *input, const bool *chosen)
{
    Terms *terms = summary->terms;
    Term fixed = terms->truth;
    for (uint32_t i = 0; i < inputs_count(summary->kernel); i++) {
        Term term = inputs_get(&summary->inputs, i);
        const uint64_t *sizes = i < INPUT_NUM_GROUPS ? input->launch.local_size : input->launch.num_groups;
        Wide value = i < INPUT_FIRST_PARAM ? sizes[i % 3] : input->params[i - INPUT_FIRST_PARAM];
        const Param *param = i < INPUT_FIRST_PARAM ? nullptr : &summary->kernel->params.items[i - INPUT_FIRST_PARAM];
        if ((chosen && !chosen[i]) || (param && (param->type == TYPE_PTR || type_is_float(param->type))))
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
           find_model(subject, summary, inputs_are(summary, input, nullptr), nullptr, &model) == ANSWER_POSSIBLE;
}
