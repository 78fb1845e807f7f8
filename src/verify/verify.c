/* The order of attempts: the algebra, a replay of its models, the same with stored values, the exhaustive run, Z3,
 * and last a search. */
#include "verify/case.h"

#include <string.h>

enum { MOST_DOUBTS = 12, CUDA_WARP_SIZE = 32 };

#define RUN_BUDGET UINT64_C(100000000)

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
    bool is_safe =
        obligations_discharge(obligations, effort, obligations->summary->problem->only_prove ? 1 : MOST_DOUBTS);
    subject->outcome->work.obligations += obligations->count - before;
    return is_safe;
}

static const char *describe_doubt(Case *subject, const Doubt *doubt)
{
    const Kernel *kernel = subject->subject.kernel;
    const char *object = doubt->accesses[0] ? kernel->objects.items[doubt->accesses[0]->object].name : "";
    switch (doubt->rule) {
    case RULE_RACE:
        if (line_of(kernel, doubt->insts[0]) == line_of(kernel, doubt->insts[1]))
            return arena_printf(subject->arena, "a race on `%s` at line %u", object, line_of(kernel, doubt->insts[0]));
        return arena_printf(subject->arena, "a race on `%s` between lines %u and %u", object,
                            line_of(kernel, doubt->insts[0]), line_of(kernel, doubt->insts[1]));
    case RULE_DIVERGENCE: return "that only some of the threads which this needs get here";
    case RULE_BOUNDS: return arena_printf(subject->arena, "an access outside `%s`", object);
    case RULE_ASSERTION: return "that this assertion fails";
    case RULE_NULL: return "an access through a null pointer";
    default: return arena_printf(subject->arena, "an access that `%s` does not allow", object);
    }
}

static void explain_unknown(Case *subject, const Obligations *obligations)
{
    Outcome *outcome = subject->outcome;
    const Deciders *deciders = subject->subject.deciders;
    const Doubt *doubt = obligations->doubts.items;
    outcome->help = "state the launch sizes, and the ranges of the arguments with __requires or --kernel-args";
    if (deciders_timed_out(deciders) || !doubt) {
        outcome->reason =
            deciders_timed_out(deciders) ? "the time limit ran out" : "the kernel is too large to analyse";
        return;
    }
    outcome->reason_loc = subject->subject.kernel->insts.items[doubt->insts[0]].loc;
    if (doubt->gap) {
        outcome->reason = arena_strdup(subject->arena, doubt->gap);
        outcome->help = NULL;
        return;
    }
    infer_conditions(subject, obligations);
    uint32_t traits = term_all(obligations->terms, doubt->formulas.items, doubt->formulas.count)->traits;
    const char *cause = "no run that was tried shows it";
    if (!doubt->model)
        cause = deciders->smt.failure ? deciders->smt.failure : "the arithmetic is too hard to decide";
    else if (traits & TRAIT_UNKNOWN)
        cause = "it depends on values that are computed in a way that the prover does not follow, and no run that was "
                "tried shows it";
    else if (subject->run_failure)
        cause = arena_printf(subject->arena, "the run that would show it stopped: %s", subject->run_failure);
    outcome->reason = arena_printf(subject->arena, "could not rule out %s: %s", describe_doubt(subject, doubt), cause);
    if (doubt->model && (traits & TRAIT_UNKNOWN))
        outcome->help = "state what is known of those values with __assume";
}

static void accept_proof(Case *subject, Summary *summary, bool needs_size_limits)
{
    Outcome *outcome = subject->outcome;
    search_for_uninitialised_reads(subject, summary);
    if (outcome->findings.count) {
        outcome->verdict = VERDICT_DEFECT;
    } else if (summary->problem->only_find_bugs) {
        outcome->reason = "no fault was found, but this search proves nothing";
        outcome->help = "run without --findbugs and --loop-unwind for a proof";
    } else {
        outcome->verdict = VERDICT_VERIFIED;
        describe_proof(subject, summary, needs_size_limits);
    }
}

/* The inputs that matter and that nobody constrained, as a report names them. */
static Strings unconstrained_inputs(const Case *subject, const Summary *summary)
{
    Strings names = {0};
    for (uint32_t i = 0; i < inputs_count(summary->kernel); i++) {
        Term input = inputs_get(&summary->inputs, i);
        if (!is_unconstrained(subject, summary, i) || (input->traits & TRAIT_DATA))
            continue;
        if (i < INPUT_FIRST_PARAM)
            strings_add_once(subject->arena, &names, "the launch sizes");
        else if (summary_mentions(summary, input))
            VEC_PUSH(subject->arena, names,
                     arena_printf(subject->arena, "`%s`", summary->kernel->params.items[i - INPUT_FIRST_PARAM].name));
    }
    return names;
}

/* Whether it may be the caller's strides and extents that put two threads in one place. */
static bool layout_is_free(const Case *subject, const Summary *original, const Obligations *stuck)
{
    const Doubt *doubt = &stuck->doubts.items[0];
    if (doubt->rule != RULE_RACE || doubt->accesses[0]->offset != doubt->accesses[1]->offset)
        return false;
    Term offset = doubt->accesses[0]->offset;
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(original->kernel); i++) {
        Term input = inputs_get(&stuck->summary->inputs, i);
        if (!is_unconstrained(subject, original, i) || !term_is_free_input(input))
            continue;
        if (!(offset->traits & TRAIT_DATA) && term_mentions(offset, input))
            return true;
    }
    return false;
}

/* A fault on free inputs is a defect only if no plausible condition helps with it, and no ordinary input avoids it. */
static bool fails_regardless(Case *subject, const Obligations *obligations, const Obligations *stuck)
{
    if (subject->subject.problem->only_find_bugs)
        return true;
    if (!stuck || stuck->doubts.items[0].gap || layout_is_free(subject, obligations->summary, stuck))
        return false;
    __typeof__(subject->outcome->findings) found = subject->outcome->findings;
    bool persists = input_is_allowed(subject, stuck->summary, &found.items[0].input);
    if (!persists)
        subject->outcome->findings = (__typeof__(found)){0};
    subject->run_budget += RUN_BUDGET / 4;
    persists = persists || confirm_doubts(subject, stuck) || search_for_faults(subject, stuck->summary);
    if (persists && !some_input_runs_clean(subject, stuck))
        return true;
    subject->outcome->findings = found;
    return false;
}

static void judge_fault(Case *subject, const Obligations *obligations)
{
    Outcome *outcome = subject->outcome;
    const Summary *summary = obligations->summary;
    Inference inference = summary->problem->only_find_bugs ? (Inference){0} : infer_conditions(subject, obligations);
    Strings free_inputs = unconstrained_inputs(subject, summary);
    if (summary->kernel->dropped_assumption && !inference.is_condition) {
        outcome->reason =
            "the fault may be one that a precondition rules out: one about two threads at once was left out";
        outcome->help = "state it for one thread, with __requires";
    } else if (inference.is_condition) {
        outcome->verdict = VERDICT_CONDITIONAL;
        describe_proof(subject, inference.proof, true);
    } else if (!inference.proof && free_inputs.count && !fails_regardless(subject, obligations, inference.stuck)) {
        outcome->reason = "it fails for some of the sizes and arguments that were left free, and no condition on them "
                          "was found that makes it safe";
        outcome->help = arena_printf(subject->arena, "state what was left free, with flags or __requires: %s",
                                     strings_join(subject->arena, free_inputs, ", "));
        outcome->reason_loc = summary->kernel->insts.items[outcome->findings.items[0].fault.parties[0].inst].loc;
    } else {
        outcome->verdict = VERDICT_DEFECT;
    }
}

static const Doubt *first_race(const Obligations *obligations)
{
    VEC_EACH (doubt, obligations->doubts)
        if (!doubt->gap && doubt->rule == RULE_RACE && doubt->model)
            return doubt;
    return NULL;
}

/* Then no stronger decider can give a proof. */
static bool has_model(const Obligations *obligations)
{
    VEC_EACH (doubt, obligations->doubts)
        if (doubt->model)
            return true;
    return false;
}

static void examine(Case *subject)
{
    const Semantics *semantics = &subject->subject.problem->semantics;
    Obligations *obligations = obligations_for(subject, SLICE_ADDRESSES);
    if (!assumptions_can_hold(subject, obligations->summary))
        return;
    bool is_safe = discharge(subject, obligations, EFFORT_ALGEBRA);
    const Doubt *benign = semantics->no_benign_tolerance ? NULL : first_race(obligations);
    if (benign) {
        Obligations *with_values = obligations_for(subject, SLICE_VALUES);
        is_safe = discharge(subject, with_values, EFFORT_ALGEBRA);
        if (is_safe)
            VEC_PUSH(subject->arena, subject->outcome->notes,
                     arena_printf(subject->arena, "%s is benign: the write leaves the value as the other thread has it",
                                  describe_doubt(subject, benign)));
        if (is_safe || !(confirm_doubts(subject, with_values) || confirm_doubts(subject, obligations)))
            obligations = with_values;
    } else if (!is_safe) {
        confirm_doubts(subject, obligations);
    }
    Summary *summary = obligations->summary;
    if (!is_safe && !subject->outcome->findings.count && prove_exhaustively(subject, summary)) {
        accept_proof(subject, summary, false);
        return;
    }
    Summaries cases = {0};
    if (!is_safe && !subject->outcome->findings.count && !(summary->problem->only_prove && has_model(obligations)) &&
        prove_by_signs(subject, obligations, &cases)) {
        accept_proof(subject, summary, false);
        for (uint32_t i = 0; subject->outcome->verdict == VERDICT_VERIFIED && i < cases.count; i++)
            describe_size_limits(subject, cases.items[i]);
        return;
    }
    if (!is_safe && !subject->outcome->findings.count) {
        bool had_model = has_model(obligations);
        if (!had_model)
            is_safe = discharge(subject, obligations, EFFORT_ALL);
        if (!is_safe && !summary->problem->only_prove && (had_model || !confirm_doubts(subject, obligations)))
            search_for_faults(subject, summary);
    }
    if (is_safe)
        accept_proof(subject, summary, true);
    else if (summary->problem->only_prove)
        subject->outcome->reason = "there is no proof";
    else if (subject->outcome->findings.count)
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

static Outcome verify_for_warp_size(Arena *arena, const Kernel *given, const Problem *problem, uint32_t warp_size)
{
    Outcome outcome = {0};
    Arena scratch = {0};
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
        subject.declared = inputs_narrow(subject.subject, &subject.declared, (TermList){0});
    subject.inputs = inputs_narrow(subject.subject, &subject.declared, (TermList){0});
    examine(&subject);
    outcome.work.by_algebra = deciders.by_algebra;
    outcome.work.by_z3 = deciders.by_z3;
    if (deciders.disagreement)
        outcome = (Outcome){.verdict = VERDICT_INTERNAL_ERROR, .reason = deciders.disagreement};
    deciders_free(&deciders);
    arena_free(&scratch);
    return outcome;
}

Outcome verify_kernel(Arena *arena, const Kernel *kernel, const Problem *problem)
{
    static const uint32_t USUAL_SIZES[] = {32, 64, 16, 8};
    uint32_t stated = kernel->required_warp_size ? kernel->required_warp_size : problem->warp_size;
    if (stated || kernel->language == LANGUAGE_CUDA || !kernel_uses_warps(kernel))
        return verify_for_warp_size(arena, kernel, problem, stated ? stated : CUDA_WARP_SIZE);
    Outcome outcomes[COUNT_OF(USUAL_SIZES)];
    const Outcome *safest = NULL, *faulty = NULL, *unproved = NULL;
    Strings sizes = {0};
    for (size_t i = 0; i < COUNT_OF(USUAL_SIZES); i++) {
        const Outcome *outcome = &outcomes[i];
        outcomes[i] = verify_for_warp_size(arena, kernel, problem, USUAL_SIZES[i]);
        if (outcome->verdict > VERDICT_CONDITIONAL)
            return *outcome;
        bool is_safe = outcome->verdict == VERDICT_VERIFIED || outcome->verdict == VERDICT_CONDITIONAL;
        if (is_safe && !safest)
            safest = outcome;
        if (is_safe &&
            strcmp(strings_join(arena, outcome->safe_if, ";"), strings_join(arena, safest->safe_if, ";")) == 0) {
            VEC_PUSH(arena, sizes, arena_printf(arena, "%u", USUAL_SIZES[i]));
            VEC_EACH (text, outcome->assumptions)
                strings_add_once(arena, &outcomes[safest - outcomes].assumptions, *text);
        }
        if (outcome->findings.count && (!faulty || faulty->verdict == VERDICT_DEFECT))
            faulty = outcome;
        if (!unproved && outcome->verdict != VERDICT_VERIFIED)
            unproved = outcome;
    }
    if (!safest || (unproved && !faulty))
        return faulty ? *faulty : *unproved;
    Outcome worst = *safest;
    const char *text = arena_printf(arena, "the sub-group size is %s", strings_join(arena, sizes, " or "));
    strings_add_once(arena, sizes.count == COUNT_OF(USUAL_SIZES) ? &worst.assumptions : &worst.safe_if, text);
    if (unproved && worst.verdict == VERDICT_VERIFIED) {
        worst.verdict = VERDICT_CONDITIONAL;
        worst.findings = faulty->findings;
    }
    return worst;
}
