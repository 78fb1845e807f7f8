/* The order of attempts: the algebra, a short replay of its models, the same with stored values, the exhaustive run,
 * each value or sign of the params in turn, Z3, and last long replays and a search. */
#include "prove/divide.h"
#include "verify/case.h"

enum { MOST_DOUBTS = 12, MOST_DOUBTS_OF_VALUES = 3 };

static Obligations *obligations_for(Case *subject, SliceGoal goal)
{
    Summary *summary = summarise(subject->subject, &subject->inputs, goal, true);
    Obligations *obligations = ARENA_NEW(summary->terms->arena, Obligations);
    if (summary->problem->dumps & DUMP_SUMMARY)
        summary_print(stderr, summary);
    obligations_init(obligations, summary);
    return obligations;
}

static bool discharge(Case *subject, Obligations *obligations, Effort effort)
{
    uint32_t before = obligations->count;
    const Summary *summary = obligations->summary;
    uint32_t most = summary->has_data ? MOST_DOUBTS_OF_VALUES : MOST_DOUBTS;
    bool is_safe = obligations_discharge(obligations, effort, summary->problem->only_prove ? 1 : most);
    subject->outcome->work.obligations += obligations->count - before;
    return is_safe;
}

static const Doubt *first_race(const Obligations *obligations)
{
    VEC_EACH (doubt, obligations->doubts)
        if (!doubt->gap && doubt->rule == RULE_RACE && doubt->model)
            return doubt;
    return nullptr;
}

/* Then no stronger decider can give a proof. */
static bool has_model(const Obligations *obligations)
{
    VEC_EACH (doubt, obligations->doubts)
        if (doubt->model)
            return true;
    return false;
}

/* Whether a race's offsets still have a product that wraps. */
static bool wraps_products(const Obligations *obligations)
{
    const Doubt *race = first_race(obligations);
    for (uint32_t i = 0; race && i < term_size(race->accesses[0]->offset); i++) {
        Term part = term_monomial(race->accesses[0]->offset, i);
        if (part->kind == TERM_MOD && term_is_const(part->args[1]) && part->args[1]->value >= WIDE_BIT(32) &&
            (part->traits & TRAIT_NONLINEAR))
            return true;
    }
    return false;
}

static void set_pace(Case *subject, Pace pace)
{
    subject->pace = pace;
    subject->run_budget = pace == PACE_HASTY ? RUN_BUDGET / 16 : RUN_BUDGET;
}

/* One short run may spare the proof that a race is benign. */
static bool is_plainly_harmful(Case *subject, const Obligations *obligations, const Doubt *race)
{
    if (subject->subject.problem->only_prove || wraps_products(obligations))
        return false;
    set_pace(subject, PACE_HASTY);
    bool shows = shows_at_once(subject, obligations, race);
    set_pace(subject, PACE_PATIENT);
    return shows;
}

/* Tries again with the stored values, which show whether a race is benign, and then replays the models.
 * Keeps the attempt that says more. */
static bool prove_otherwise(Case *subject, Obligations **obligations, Summaries *cases)
{
    const Doubt *race = subject->subject.problem->semantics.no_benign_tolerance ? nullptr : first_race(*obligations);
    Obligations *with_values =
        race && !is_plainly_harmful(subject, *obligations, race) ? obligations_for(subject, SLICE_VALUES) : nullptr;
    bool is_safe = with_values && discharge(subject, with_values, EFFORT_ALGEBRA);
    if (is_safe)
        VEC_PUSH(subject->arena, subject->outcome->notes,
                 arena_printf(subject->arena, "%s is benign: the write leaves the value as the other thread has it",
                              describe_doubt(subject, race)));
    /* A model may owe its fault to a wrap that a size limit rules out once the signs are known. */
    if (!is_safe && !subject->subject.problem->only_prove && !subject->subject.problem->is_frugal &&
        wraps_products(*obligations) && prove_by_signs(subject, *obligations, cases))
        return true;
    cases->count = 0;
    if (is_safe)
        VEC_PUSH(subject->subject.terms->arena, *cases, with_values->summary);
    set_pace(subject, PACE_HASTY);
    if (!is_safe && with_values)
        confirm_doubts(subject, with_values);
    bool is_confirmed = !is_safe && confirm_doubts(subject, *obligations);
    set_pace(subject, PACE_PATIENT);
    if (with_values && !is_confirmed)
        *obligations = with_values;
    return is_safe;
}

/* Z3 seldom settles products, and never a multiply-and-shift or that threads which meet write equal values. After a
 * mere try at a wide proof come narrower ones. */
static bool is_worth_z3(const Case *subject, const Obligations *obligations, bool threads_meet)
{
    const Doubt *doubt = obligations->doubts.items;
    bool has_products = doubt && doubt->formulas.count && (doubt->formulas.items[0]->traits & TRAIT_NONLINEAR);
    bool has_reciprocal = false;
    VEC_EACH (inst, subject->subject.kernel->insts)
        has_reciprocal |= find_fast_division(subject->subject.kernel, inst).dividend != 0;
    return !has_products || !(subject->subject.problem->only_prove || has_reciprocal || threads_meet);
}

/* Replays the models of `first`, which may be nullptr, and of `second`. */
static bool confirm_at_pace(Case *subject, Pace pace, const Obligations *first, const Obligations *second)
{
    set_pace(subject, pace);
    bool is_confirmed = (first && confirm_doubts(subject, first)) || confirm_doubts(subject, second);
    subject->pace = PACE_PATIENT;
    return is_confirmed;
}

static bool confirm_at_length(Case *subject, const Obligations *first, const Obligations *second)
{
    return (second->doubts.count > 1 && confirm_at_pace(subject, PACE_BRISK, first, second)) ||
           confirm_at_pace(subject, PACE_PATIENT, first, second);
}

/* Whether a sample may do anything but what a model's run does on another launch. */
static bool samples_differ(Case *subject, const Summary *summary)
{
    return has_free_integer(summary) || is_steered_by_data(subject);
}

/* What is left when the algebra has failed and no fault is known. `cases` gets the summaries that a proof rests on. */
static bool prove_at_length(Case *subject, Obligations *obligations, const Obligations *of_addresses, Summaries *cases)
{
    const Problem *problem = subject->subject.problem;
    bool had_model = has_model(obligations), was_cut_short = subject->run_failure;
    if (prove_exhaustively(subject, obligations->summary))
        return true;
    if ((!had_model || (was_cut_short && !problem->only_prove && samples_differ(subject, obligations->summary))) &&
        glance_for_faults(subject, obligations->summary))
        return false;
    if (prove_by_values(subject, obligations->summary, cases))
        return true;
    cases->count = 0;
    if (!subject->subject.problem->is_frugal && !(problem->only_prove && had_model) &&
        prove_by_signs(subject, obligations, cases))
        return true;
    cases->count = 0;
    if (subject->outcome->findings.count)
        return false;
    if (!had_model && is_worth_z3(subject, obligations, has_model(of_addresses)) &&
        discharge(subject, obligations, EFFORT_ALL)) {
        VEC_PUSH(obligations->terms->arena, *cases, obligations->summary);
        return true;
    }
    if (problem->only_prove)
        return false;
    const Obligations *first = was_cut_short && of_addresses != obligations ? of_addresses : nullptr;
    if ((!had_model || was_cut_short) && confirm_at_length(subject, first, obligations))
        return false;
    /* Where the arguments alone decide the accesses, the models have led to the meetings that samples could. */
    if (!(had_model || has_model(of_addresses)) || is_steered_by_data(subject))
        search_for_faults(subject, obligations->summary);
    else if (samples_differ(subject, obligations->summary))
        glance_for_faults(subject, obligations->summary);
    return false;
}

static void examine(Case *subject)
{
    Outcome *outcome = subject->outcome;
    Obligations *of_addresses = obligations_for(subject, SLICE_ADDRESSES), *obligations = of_addresses;
    Summaries cases = {};
    if (!assumptions_can_hold(subject, obligations->summary))
        return;
    if (judge_as_before(subject, obligations))
        return;
    bool is_safe = discharge(subject, obligations, EFFORT_ALGEBRA);
    if (is_safe)
        VEC_PUSH(obligations->terms->arena, cases, obligations->summary);
    else
        is_safe = prove_otherwise(subject, &obligations, &cases);
    if (is_safe || (!outcome->findings.count && prove_at_length(subject, obligations, of_addresses, &cases)))
        accept_proof(subject, obligations->summary, cases);
    else if (subject->subject.problem->only_prove)
        outcome->reason = "there is no proof";
    else if (outcome->findings.count)
        judge_fault(subject, obligations);
    else
        explain_unknown(subject, obligations);
}

/* `__requires(p == q)` makes two pointer params one object. */
static Kernel with_stated_aliases(Arena *arena, const Kernel *kernel)
{
    Kernel copy = *kernel;
    const Inst *insts = kernel->insts.items;
    copy.params.items = arena_copy(arena, kernel->params.items, kernel->params.count * sizeof(Param));
    VEC_EACH (inst, kernel->insts) {
        const Inst *test = &insts[inst->args[0]];
        if (inst->op != OP_ASSUME || inst->block || test->op != OP_EQ)
            continue;
        const Inst *a = &insts[test->args[0]], *b = &insts[test->args[1]];
        if (a->op != OP_PARAM || b->op != OP_PARAM || a->type != TYPE_PTR)
            continue;
        ObjectId merged = copy.params.items[a->imm].object, kept = copy.params.items[b->imm].object;
        VEC_EACH (param, copy.params)
            if (param->type == TYPE_PTR && param->object == merged)
                param->object = kept;
    }
    return copy;
}

/* An input that only the language's own rules constrain is still one that nobody has said anything of. */
static bool assumes_only_the_language(const Kernel *kernel)
{
    bool assumes = false;
    VEC_EACH (inst, kernel->insts) {
        if (inst->op == OP_ASSUME && !(inst->flags & INST_AXIOM))
            return false;
        assumes |= inst->op == OP_ASSUME;
    }
    return assumes;
}

Outcome verify_for_warp_size(Arena *arena, const Kernel *given, const Problem *problem, uint32_t warp_size)
{
    Outcome outcome = {};
    Arena scratch = {};
    Kernel kernel = with_stated_aliases(&scratch, given);
    Terms terms;
    Deciders deciders;
    terms_init(&terms, &scratch);
    deciders_init(&deciders, problem);
    Case subject = {.arena = arena,
                    .subject = {&terms, &kernel, problem, &deciders},
                    .outcome = &outcome,
                    .run_budget = RUN_BUDGET};
    subject.declared = inputs_declare(subject.subject, warp_size, &subject.assumptions);
    if (assumes_only_the_language(&kernel))
        subject.declared = inputs_narrow(subject.subject, &subject.declared, (TermList){});
    subject.inputs = inputs_narrow(subject.subject, &subject.declared, (TermList){});
    examine(&subject);
    outcome.work.units = deciders.work;
    outcome.work.by_algebra = deciders.by_algebra;
    outcome.work.by_z3 = deciders.by_z3;
    if (deciders.disagreement)
        outcome = (Outcome){.verdict = VERDICT_INTERNAL_ERROR, .reason = deciders.disagreement};
    deciders_free(&deciders);
    arena_free(&scratch);
    return outcome;
}
