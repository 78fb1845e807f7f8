/* The faults that runs have shown, one for each cause. */
#include "verify/case.h"

static bool same_place(const Kernel *kernel, ValueId a, ValueId b)
{
    return kernel_same_place(kernel, kernel->insts.items[a].loc, kernel->insts.items[b].loc);
}

static bool same_object(const Fault *a, const Fault *b)
{
    return a->has_object == b->has_object && (!a->has_object || a->object == b->object);
}

static bool same_cause(const Kernel *kernel, const Fault *a, const Fault *b)
{
    if (a->rule != b->rule || !same_object(a, b))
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

/* The pairs of racing places grow with the square of the places. Past a number, a pair must name a new one. */
static bool is_one_too_many(const Case *subject, const Fault *race)
{
    enum { MANY_RACES = 32 };
    const Kernel *kernel = subject->subject.kernel;
    uint32_t count = 0;
    bool is_named[2] = {false, false};
    VEC_EACH (finding, subject->outcome->findings) {
        const Fault *known = &finding->fault;
        if (known->rule != RULE_RACE || !same_object(known, race))
            continue;
        count++;
        for (int i = 0; i < 4; i++)
            is_named[i % 2] |= same_place(kernel, known->parties[i / 2].inst, race->parties[i % 2].inst);
    }
    return count >= MANY_RACES && is_named[0] && is_named[1];
}

static bool is_known(const Case *subject, const Fault *fault)
{
    return is_recorded(subject, fault) || (fault->rule == RULE_RACE && is_one_too_many(subject, fault));
}

bool record_faults(Case *subject, const Input *input, const Run *run)
{
    Input shown = *input;
    shown.take_turns = run->took_turns;
    VEC_EACH (fault, run->faults)
        if (!is_known(subject, fault))
            VEC_PUSH(subject->arena, subject->outcome->findings, (Finding){*fault, true, shown});
    return run->faults.count;
}

bool has_finding_for(const Case *subject, const Doubt *doubt)
{
    Fault suspected = {.rule = doubt->rule,
                       .parties = {{.inst = doubt->insts[0]}, {.inst = doubt->insts[1]}},
                       .has_object = doubt->accesses[0],
                       .object = doubt->accesses[0] ? doubt->accesses[0]->object : 0};
    return !doubt->gap && is_known(subject, &suspected);
}

bool has_finding_like(const Case *subject, const Doubt *doubt)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (finding->fault.rule == doubt->rule &&
            (!doubt->accesses[0] || finding->fault.object == doubt->accesses[0]->object))
            return true;
    return false;
}
