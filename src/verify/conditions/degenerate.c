/* Conditions must leave a launch worth having, and every access reachable. */
#include "verify/conditions/condition.h"

Term launch_is_ample(const Case *subject, const Summary *summary, bool in_each_dimension)
{
    Terms *terms = summary->terms;
    const Inputs *inputs = &summary->inputs, *stated = &subject->inputs;
    Term ample = terms->truth;
    if (inputs_threads(terms, stated)->range.hi > inputs->warp_size)
        ample = term_le(terms, term_const(terms, inputs->warp_size + !kernel_uses_warps(summary->kernel)),
                        inputs_threads(terms, inputs));
    Term several = nullptr;
    for (uint32_t d = 0; d < 3; d++)
        if (kernel_reads(summary->kernel, SPECIAL_GROUP_ID, d) && stated->num_groups[d]->range.hi > 1) {
            Term has_more = term_lt(terms, terms->one, inputs->num_groups[d]);
            several = several ? (in_each_dimension ? term_and : term_or)(terms, several, has_more) : has_more;
        }
    return several ? term_and(terms, ample, several) : ample;
}

static Answer can_hold(const Summary *summary, Term guard)
{
    Model model = {.terms = summary->terms, .arena = summary->terms->arena};
    Query query = {.terms = summary->terms, .model = &model};
    summary_context(summary, guard, nullptr, 0, &query.formulas);
    return decide(summary->deciders, &query, EFFORT_SHORT);
}

/* Marks the instructions whose accesses some thread may make. */
static bool *reachable_accesses(const Summary *summary, const bool *known)
{
    bool *reachable = ARENA_ARRAY(summary->terms->arena, bool, summary->kernel->insts.count);
    Term possible = nullptr;
    VEC_EACH (access, summary->accesses) {
        ValueId inst = access->event.inst;
        if (reachable[inst] || (known && known[inst]))
            continue;
        if (access->event.guard == possible || can_hold(summary, access->event.guard) != ANSWER_IMPOSSIBLE) {
            possible = access->event.guard;
            reachable[inst] = true;
        }
    }
    return reachable;
}

bool loses_accesses(const Summary *original, const Summary *summary)
{
    const bool *lost = reachable_accesses(original, reachable_accesses(summary, nullptr));
    for (ValueId inst = 0; inst < summary->kernel->insts.count; inst++)
        if (lost[inst])
            return true;
    return false;
}

bool is_degenerate(Case *subject, const Summary *original, const Summary *summary)
{
    Terms *terms = summary->terms;
    const Term *sizes = summary->inputs.local_size;
    Term ample = launch_is_ample(subject, summary, false);
    /* A product of three free sizes is slow to meet, so a group of one row is tried first. */
    Term is_flat = term_and(terms, term_eq(terms, sizes[1], terms->one), term_eq(terms, sizes[2], terms->one));
    if (can_hold(summary, term_and(terms, ample, is_flat)) != ANSWER_POSSIBLE &&
        can_hold(summary, ample) != ANSWER_POSSIBLE)
        return true;
    return loses_accesses(original, summary);
}
