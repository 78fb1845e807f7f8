/* The verdict, once the attempts are over: on a proof, on a fault, or on neither. */
#include "prove/layout.h"
#include "verify/replay.h"

const char *describe_doubt(Case *subject, const Doubt *doubt)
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

/* True if that makes the kernel `conditional`. */
static bool accept_conditions(Case *subject, Inference inference)
{
    if (!inference.is_condition || !subject->outcome->findings.count)
        return false;
    subject->outcome->verdict = VERDICT_CONDITIONAL;
    subject->outcome->help = nullptr;
    describe_proof(subject, inference.proof, (Summaries){&inference.proof, 1, 1});
    return true;
}

void explain_unknown(Case *subject, const Obligations *obligations)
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
        outcome->help = nullptr;
        return;
    }
    if (accept_conditions(subject, infer_conditions(subject, obligations)))
        return;
    bool is_exact = doubt_is_exact(obligations->terms, doubt);
    const char *cause = "no run that was tried shows it";
    if (!doubt->model)
        cause = deciders->smt.failure ? deciders->smt.failure : "the arithmetic is too hard to decide";
    else if (!is_exact)
        cause = "it depends on values that are computed in a way that the prover does not follow, and no run that was "
                "tried shows it";
    else if (subject->run_failure)
        cause = arena_printf(subject->arena, "the run that would show it stopped: %s", subject->run_failure);
    outcome->reason = arena_printf(subject->arena, "could not rule out %s: %s", describe_doubt(subject, doubt), cause);
    if (doubt->model && !is_exact)
        outcome->help = "state what is known of those values with __assume";
}

void accept_proof(Case *subject, Summary *summary, Summaries cases)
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
        describe_proof(subject, summary, cases);
    }
}

/* The inputs that matter and that nobody constrained, as a report names them. */
static Strings unconstrained_inputs(const Case *subject, const Summary *summary)
{
    Strings names = {};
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
    if (doubt->rule != RULE_RACE || !doubt->accesses[1])
        return false;
    if (stuck->summary->inputs.contents[doubt->accesses[0]->object].strides)
        return true;
    Terms *terms = stuck->terms;
    Term offset = doubt->accesses[0]->offset, gap = term_sub(terms, offset, doubt->accesses[1]->offset);
    for (uint32_t i = INPUT_FIRST_PARAM; i < inputs_count(original->kernel); i++) {
        Term input = inputs_get(&stuck->summary->inputs, i);
        if (!is_unconstrained(subject, original, i) || !term_is_free_input(input))
            continue;
        bool is_stride = gap == terms->zero && !(offset->traits & TRAIT_DATA) &&
                         term_divide(terms, offset, input).quotient != terms->zero;
        Term times = term_divide(terms, gap, input).quotient;
        bool is_start = term_is_const(times) && times->value &&
                        !term_mentions(doubt->accesses[0]->event.guard, input) &&
                        !term_mentions(doubt->accesses[1]->event.guard, input);
        if (is_stride || is_start)
            return true;
    }
    return false;
}

/* Bounds are asked about last, so a search that stopped at another doubt has not tried to excuse those faults. */
static bool is_beyond_conditions(const Case *subject, const Obligations *stuck)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (finding->fault.rule != RULE_BOUNDS)
            return true;
    return stuck->doubts.items[0].rule == RULE_BOUNDS;
}

/* A fault on free inputs is a defect only if no plausible condition helps with it, and no ordinary input avoids it. */
static bool fails_regardless(Case *subject, const Obligations *obligations, Inference inference)
{
    const Obligations *stuck = inference.stuck;
    if (subject->subject.problem->only_find_bugs)
        return true;
    /* What helps is about stated inputs, but the fault may need a choice of the free ones as well. */
    if (inference.proof)
        return !some_input_runs_clean(subject, obligations->summary, obligations);
    if (!stuck || inference.hint == HINT_NARROW_GROUPS || layout_is_free(subject, obligations->summary, stuck))
        return false;
    typeof(subject->outcome->findings) found = subject->outcome->findings;
    bool persists = input_is_allowed(subject, stuck->summary, &found.items[0].input);
    if (!persists)
        subject->outcome->findings = (typeof(found)){};
    subject->run_budget += RUN_BUDGET / 4;
    persists = persists || confirm_doubts(subject, stuck) || search_for_faults(subject, stuck->summary);
    /* The conditions that led to `stuck` are guesses, and may rule out the very inputs that the kernel is meant for. */
    if (persists && is_beyond_conditions(subject, stuck) &&
        !some_input_runs_clean(subject, obligations->summary, stuck) &&
        (stuck == obligations || !some_input_runs_clean(subject, obligations->summary, obligations)))
        return true;
    subject->outcome->findings = found;
    return false;
}

/* Whether each finding is a race on a buffer whose free strides are stated not to overlap. */
static bool may_be_overlapping_strides(const Case *subject, const Summary *summary)
{
    VEC_EACH (finding, subject->outcome->findings) {
        bool is_covered = false;
        VEC_EACH (stated, summary->problem->contents)
            is_covered |= finding->fault.rule == RULE_RACE && stated->object == finding->fault.object &&
                          layout_free_strides(summary, stated->strides);
        if (!is_covered)
            return false;
    }
    return true;
}

bool judge_as_before(Case *subject, const Obligations *obligations)
{
    Outcome *outcome = subject->outcome;
    const Problem *problem = subject->subject.problem;
    if (problem->only_prove || problem->only_find_bugs ||
        accept_conditions(subject, recall_conditions(subject, obligations->summary)))
        return outcome->verdict == VERDICT_CONDITIONAL;
    subject->has_recalled = !outcome->safe_if.count;
    outcome->findings.count = outcome->safe_if.count = 0;
    return false;
}

void judge_fault(Case *subject, const Obligations *obligations)
{
    Outcome *outcome = subject->outcome;
    const Summary *summary = obligations->summary;
    Inference inference = summary->problem->only_find_bugs ? (Inference){} : infer_conditions(subject, obligations);
    Strings free_inputs = unconstrained_inputs(subject, summary);
    if (accept_conditions(subject, inference))
        return;
    if (summary->kernel->dropped_assumption) {
        outcome->reason =
            "the fault may be one that a precondition rules out: one about two threads at once was left out";
        outcome->help = "state it for one thread, with __requires";
    } else if (may_be_overlapping_strides(subject, summary)) {
        outcome->reason =
            "the race may be one that a precondition rules out: a run cannot tell whether strides overlap";
        outcome->help = "state how the strides relate, as in `nb1 >= 4 * ne0`";
    } else if (inference.hint == HINT_ONE_THREAD) {
        outcome->reason = "it reads no id, and races unless it is launched with one thread";
        outcome->help = "if that is how it is launched, state those sizes";
    } else if (free_inputs.count && !fails_regardless(subject, obligations, inference)) {
        outcome->reason = "it fails for some of the sizes and arguments that were left free, and no condition on them "
                          "was found that makes it safe";
        outcome->help = arena_printf(subject->arena, "state what was left free, with flags or __requires: %s",
                                     strings_join(subject->arena, free_inputs, ", "));
        outcome->reason_loc = summary->kernel->insts.items[outcome->findings.items[0].fault.parties[0].inst].loc;
    } else {
        outcome->verdict = VERDICT_DEFECT;
    }
}
