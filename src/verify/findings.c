/* The faults that runs have shown, one for each cause. */
#include "verify/case.h"

static bool same_place(const Kernel *kernel, ValueId a, ValueId b)
{
    return kernel_same_place(kernel, kernel->insts.items[a].loc, kernel->insts.items[b].loc);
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

bool has_finding_for(const Case *subject, const Doubt *doubt)
{
    Fault suspected = {.rule = doubt->rule,
                       .parties = {{.inst = doubt->insts[0]}, {.inst = doubt->insts[1]}},
                       .has_object = doubt->accesses[0],
                       .object = doubt->accesses[0] ? doubt->accesses[0]->object : 0};
    return !doubt->gap && is_recorded(subject, &suspected);
}

bool has_finding_like(const Case *subject, const Doubt *doubt)
{
    VEC_EACH (finding, subject->outcome->findings)
        if (finding->fault.rule == doubt->rule &&
            (!doubt->accesses[0] || finding->fault.object == doubt->accesses[0]->object))
            return true;
    return false;
}
