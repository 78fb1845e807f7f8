#include "verify/case.h"

enum { MOST_COMBINATIONS = 1024 };

constexpr uint64_t EXHAUSTIVE_BUDGET = 1'500'000'000;

typedef struct {
    Case *subject;
    const Summary *summary;
    TermList few; /* the params that are tried with each of their values */
    bool *known;
    uint64_t budget;
    bool has_run; /* some combination meets the assumptions, so the proof is not empty */
} Exhauster;

static bool run_once(Exhauster *exhauster, Model *model)
{
    const Summary *summary = exhauster->summary;
    uint32_t unsettled = TRAITS_VARYING | TRAIT_DATA | TRAIT_UNKNOWN | TRAIT_ADDRESS;
    Input input = input_from_model(exhauster->subject, summary, model);
    VEC_EACH (assumption, summary->assumptions) {
        Applications mentioned = {};
        term_find_applications(model->arena, &mentioned, *assumption);
        bool is_settled = !((*assumption)->traits & unsettled);
        VEC_EACH (input_term, mentioned.found)
            is_settled = is_settled && (*input_term)->symbol->role == ROLE_PARAM &&
                         exhauster->known[(*input_term)->symbol->index];
        if (is_settled && !model_value(model, *assumption))
            return true;
    }
    exhauster->has_run = true;
    RunOptions options = {.semantics = summary->problem->semantics, .budget = exhauster->budget};
    Exhaustion exhaustion = emulate_exhaustively(model->arena, summary->kernel, &input, exhauster->known, &options);
    exhauster->budget -= exhaustion.work < exhauster->budget ? exhaustion.work : exhauster->budget;
    if (summary->problem->dumps & DUMP_OBLIGATIONS)
        fprintf(stderr, "exhaustive run: %s\n", exhaustion.proved ? "proved" : exhaustion.reason);
    return exhaustion.proved;
}

static bool run_combination(Exhauster *exhauster, Wide number)
{
    Arena arena = {};
    Model model = {.terms = exhauster->summary->terms, .arena = &arena};
    VEC_EACH (param, exhauster->few) {
        Range range = (*param)->range;
        model_bind(&model, *param, range.hi - number % (range.hi - range.lo + 1));
        number /= range.hi - range.lo + 1;
    }
    bool proved = exhauster->budget && !deciders_timed_out(exhauster->summary->deciders) && run_once(exhauster, &model);
    arena_free(&arena);
    return proved;
}

bool prove_exhaustively(Case *subject, const Summary *summary)
{
    const Kernel *kernel = summary->kernel;
    Arena *arena = summary->terms->arena;
    Exhauster exhauster = {.subject = subject,
                           .summary = summary,
                           .known = ARENA_ARRAY(arena, bool, kernel->params.count),
                           .budget = EXHAUSTIVE_BUDGET};
    Wide combinations = 1;
    if (summary->problem->deciders_off & DECIDER_EXHAUSTIVE)
        return false;
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (summary->object_bytes[id] && !term_is_const(summary->object_bytes[id]))
            return false;
    for (uint32_t i = 0; i < inputs_count(kernel); i++) {
        Term input = inputs_get(&summary->inputs, i);
        bool is_pointer = input->traits & TRAIT_ADDRESS;
        if (i < INPUT_FIRST_PARAM ? !term_is_const(input) : is_pointer && input->range.lo == 0)
            return false;
        if (i < INPUT_FIRST_PARAM)
            continue;
        Wide values = wide_min(input->range.hi - input->range.lo + 1, MOST_COMBINATIONS + 1);
        bool has_few = term_is_free_input(input) && input->symbol->index == i - INPUT_FIRST_PARAM &&
                       combinations * values <= MOST_COMBINATIONS && summary_mentions(summary, input);
        exhauster.known[i - INPUT_FIRST_PARAM] = is_pointer || term_is_const(input) || has_few;
        if (has_few) {
            combinations *= values;
            VEC_PUSH(arena, exhauster.few, input);
        }
    }
    for (Wide number = 0; number < combinations; number++) {
        uint64_t before = exhauster.budget;
        if (!run_combination(&exhauster, number) ||
            (before - exhauster.budget) * (combinations - number - 1) / 4 > exhauster.budget)
            return false;
    }
    return subject->outcome->work.by_exhaustion = exhauster.has_run;
}
